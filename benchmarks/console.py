"""Time every admin page, and count its queries, on an installation full of chat logs.

    python -m benchmarks.console [--logs 100000] [--days 7]

A few real turns on the sample blog, with a scripted model, are copied with varied questions, times and
outcomes. By default all the copies fall in the overview's first period, which is its worst case.
"""

import argparse
import statistics
import time
import timeit
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import psutil

from benchmarks import harness
from chat.runtime import loop
from tests.support.installation import until
from tests.support.model_server import ModelServer

QUESTIONS = ["What is an ETF?", "What is overfitting?", "What is volatility decay?", "什麼是 ETF？"]
ANSWER = "A fund that **trades on an exchange** follows its index, less a yearly fee. [1] " * 6
REPEATS = 5
LONG_THREAD = 1000
ORIGINAL = (
    "SELECT turn_id FROM shadow_runs JOIN cache_entries USING (turn_id) WHERE status = 'completed' LIMIT 1"
)

# Threads have three turns, but for one long one. `n` decides the rest: a fifth are hits on one entry.
PLAN = f"""
CREATE TABLE plan AS
SELECT n, md5('turn' || n)::uuid AS turn, md5('thread' || thread)::uuid AS thread_key, thread,
       row_number() OVER (PARTITION BY thread ORDER BY n) AS place, n % 5 = 0 AS hit,
       now() - (1 - n::float / {{logs}}) * interval '{{days}} days' * 0.95 AS began,
       ({ORIGINAL}) AS original
FROM generate_series(1, {{logs}}) n, LATERAL (SELECT greatest(n - {LONG_THREAD} + 2, 0) / 3 AS thread) t
"""
THREADS = """
INSERT INTO threads (id, name, by_staff, turn_count, created_at)
SELECT thread_key, 'thread-' || thread, false, count(*), min(began) FROM plan GROUP BY 1, 2
"""
# For each table: the real rows to copy, for which turns, and the columns that differ.
COPIES = {
    "chat_logs": (
        "id = original",
        "true",
        """'id', turn, 'thread_id', thread_key, 'position', place, 'created_at', began,
        'question', (ARRAY['How do I set up ', 'What is the fee of ', '什麼是基金 '])[1 + n % 3]
            || left(md5(n::text), 6),
        'scope', CASE WHEN n % 50 = 1 THEN 'eval' ELSE 'production' END,
        'outcome', CASE WHEN n % 11 = 3 THEN 'declined' WHEN n % 37 = 4 THEN 'degraded' ELSE 'answered' END,
        'provider_failures', (n % 37 = 4)::int,
        'duration_ms', CASE WHEN hit THEN 2 ELSE 900 + random() ^ 3 * 6000 END,
        'cached_from_id', CASE WHEN hit THEN original END,
        'cache_entry_id', CASE WHEN hit THEN (SELECT id FROM cache_entries WHERE turn_id = original) END""",
    ),
    "steps": ("turn_id = original", "NOT hit", "'turn_id', turn, 'id', 1000 + n * 10 + seed.position"),
    "charges": (
        "turn_id = original",
        "NOT hit",
        "'turn_id', turn, 'id', n * 100 + seed.id, 'created_at', began",
    ),
    "recordings": ("turn_id = original", "n % 20 = 1", "'turn_id', turn"),
    "shadow_runs": ("turn_id = original", "n % 10 = 1", "'turn_id', turn, 'created_at', began"),
    "cache_entries": (
        "turn_id = original",
        "n % 4 = 1 AND NOT hit",
        "'id', turn, 'key', turn, 'signature', turn, 'turn_id', turn, 'created_at', began",
    ),
}
OTHERS = """
INSERT INTO feedback (turn_id, rating, note, given_at, handled)
SELECT turn, 'down', 'Not what I asked.', began, false FROM plan WHERE n % 20 = 2;
INSERT INTO checkpoints (id, thread_id, turn_id, through, summary, question, standalone_question, answer,
                         gaps, estimated_tokens, created_at)
SELECT turn, thread_key, turn, place - 1, '[]', 'Why?', 'Why?', 'Because.', '[]', 6000, began
FROM plan WHERE n % 10 = 3
"""


def fill(askai, logs: int, days: int) -> None:
    askai.sql(PLAN.format(logs=logs, days=days))
    askai.sql(THREADS)
    for table, (original, wanted, changes) in COPIES.items():
        askai.sql(
            f"""INSERT INTO {table} SELECT copy.* FROM plan JOIN {table} seed ON {original} AND {wanted},
                jsonb_populate_record(seed, jsonb_build_object({changes})) copy"""
        )
    askai.sql(OTHERS)
    askai.sql("VACUUM ANALYZE")


def pages() -> Iterator[str]:
    """Each registered model's list, page and delete page, and then the heavy uses of the console's own."""
    from django.contrib import admin
    from django.urls import NoReverseMatch, reverse

    from chat.models import ChatLog, Recording, Thread

    yield from (f"/admin/?period={period}" for period in ("day", "week", "month", "quarter"))
    for model in sorted(admin.site._registry, key=lambda model: model._meta.label):
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        yield reverse(f"{name}_changelist")
        for view in ("change", "delete") if not model._meta.proxy and model.objects.exists() else ():
            with suppress(NoReverseMatch):  # Review has pages of its own.
                yield reverse(f"{name}_{view}", args=[model.objects.first().pk])
    hit = ChatLog.objects.filter(cache_entry__isnull=False).first()
    recorded = Recording.objects.filter(turn__shadow_run__isnull=False).first().turn
    searches = ("fee", "what+is+the+fee", "基金", "nowhere", "無此", "ai", recorded.trace_id, "thread-0")
    filters = (
        "kind=hit",
        "kind=provider",
        "status__exact=failed",
        "scope__exact=admin",
        "o=-2",
        "visitor=none",
    )
    last_page = f"p={ChatLog.objects.count() // 50}"
    for query in (
        *(f"q={text}" for text in searches),
        *filters,
        last_page,
        f"cache_entry={hit.cache_entry_id}",
    ):
        yield f"/admin/chat/chatlog/?{query}"
    yield from (f"/admin/chat/chatlog/{key}/change/" for key in (hit.pk, hit.cached_from_id, recorded.pk))
    yield from ("/admin/chat/cacheentry/?o=-3", f"/admin/chat/cacheentry/{hit.cache_entry_id}/delete/")
    yield from (
        f"/admin/chat/thread/?{query}"
        for query in ("q=thread-0", "o=-2", f"p={Thread.objects.count() // 50}")
    )
    yield f"/admin/chat/thread/{Thread.objects.get(name='thread-0').pk}/change/"
    yield from ("/admin/find/?q=thread-7", "/api/runs?q=fee", f"/api/runs/{recorded.trace_id}")


def time_pages() -> None:
    """Runs inside `askai shell`, where queries can be counted."""
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    client = Client(SERVER_NAME="127.0.0.1")
    client.force_login(User.objects.filter(is_superuser=True).first())
    with connection.cursor() as cursor:
        cursor.execute("SET max_parallel_workers_per_gather = 0")  # All of Postgres's work in one process.
    postgres = psutil.Process(connection.connection.info.backend_pid)

    def cpu_seconds() -> float:
        return time.process_time() + sum(postgres.cpu_times()[:2])

    print("status  queries  median ms  CPU ms  page")
    for url in list(pages()):
        with CaptureQueriesContext(connection) as captured:
            status = client.get(url, follow=True).status_code
        queries, before = len(captured), cpu_seconds()
        seconds = timeit.repeat(
            partial(client.get, url, follow=True), "gc.enable()", repeat=REPEATS, number=1
        )
        median, cpu = statistics.median(seconds), (cpu_seconds() - before) / REPEATS
        print(f"{status:6} {queries:8} {median * 1000:10.0f} {cpu * 1000:7.0f}  {url}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", type=int, default=100_000)
    parser.add_argument("--days", type=int, default=7)
    options = parser.parse_args()
    models = ModelServer()
    models.script(writer=[ANSWER] * 3)
    loop.wait(models.start())
    variables = dict.fromkeys(("ASKAI_MODEL", "ASKAI_EMBEDDING_MODEL"), "scripted")
    variables |= dict.fromkeys(("ASKAI_MODEL_BASE_URL", "ASKAI_EMBEDDING_BASE_URL"), models.url)
    with harness.installation(**variables) as askai:
        askai.run("config", "reranker_enabled=false", "shadow_mode_enabled=true")
        askai.serve()
        harness.measure(askai.url, QUESTIONS, clients=1)
        until(lambda: askai.sql(ORIGINAL), 120)
        fill(askai, options.logs, options.days)
        print(
            askai.run("shell", "-v0", "-c", "from benchmarks.console import time_pages; time_pages()").stdout
        )


if __name__ == "__main__":
    main()
