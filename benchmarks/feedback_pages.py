"""Time the feedback inbox and the content-gaps page on a throwaway database full of chat logs.

uv run python benchmarks/feedback_pages.py PAGES_FOLDER QUESTIONS.jsonl... [--logs 100000]
"""

import argparse
import json
import os
import statistics
import tempfile
import time
from pathlib import Path

import django

# A fifth are declined, a tenth have a coverage gap and a fifth are cache hits. One in twenty is rated.
# A number on each question makes nearly every wording distinct, which is the slowest case.
FILL = """
INSERT INTO chat_logs SELECT (jsonb_populate_record(template, jsonb_build_object(
    'id', md5(n::text), 'created_at', now() - random() * interval '80 days', 'answer', repeat(md5(n::text), 20),
    'question', question, 'standalone_question', question,
    'outcome', CASE WHEN n %% 5 = 0 THEN 'declined' ELSE 'answered' END,
    'gaps', CASE WHEN n %% 10 = 1 THEN jsonb_build_array(question) ELSE '[]' END,
    'cached_from_id', CASE WHEN n %% 5 = 2 THEN md5((n - 1)::text) END))).*
FROM chat_logs template, (
    SELECT n, (%(questions)s::text[])[1 + floor(random() * %(count)s)] || ' ' || n AS question
    FROM generate_series(1, %(logs)s) n OFFSET 0
) numbered
"""
RATE = """
INSERT INTO feedback (turn_id, rating, note, given_at, handled)
SELECT id, 'down', question, created_at, false FROM chat_logs WHERE random() < 0.05
"""


def fill(pages: str, questions: list[str], logs: int) -> None:
    from django.core.management import call_command
    from django.db import connection
    from django.utils import timezone

    from chat.models import ChatLog, Thread

    call_command("migrate", verbosity=0)
    call_command("ingest", pages, "--base-url=https://docs.example", "--no-wait")
    ChatLog.objects.create(thread=Thread.objects.create(id=1), deadline=timezone.now(), status="completed")
    with connection.cursor() as cursor:
        cursor.execute(FILL, {"questions": questions, "count": len(questions), "logs": logs})
        cursor.execute(RATE)
        cursor.execute("VACUUM ANALYZE")


def measure() -> None:
    from django.contrib.auth.models import User
    from django.test import Client

    client = Client(SERVER_NAME="127.0.0.1")
    client.force_login(User.objects.create_superuser("benchmark"))
    for page in ("feedback", "contentgap"):
        times = []
        for _ in range(10):
            start = time.perf_counter()
            assert client.get(f"/admin/observability/{page}/").status_code == 200
            times.append((time.perf_counter() - start) * 1000)
        print(f"{page}: first {times[0]:.0f} ms, then a median of {statistics.median(times[1:]):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages")
    parser.add_argument("questions", type=Path, nargs="+")
    parser.add_argument("--logs", type=int, default=100_000)
    options = parser.parse_args()
    lines = [line for path in options.questions for line in path.read_text("utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(ASKAI_HOME=home, DATABASE_URL="", DJANGO_SETTINGS_MODULE="askai.settings")
        django.setup()
        from askai.embedded.postgres import Postgres

        with Postgres(Path(home)).lease():
            fill(options.pages, [json.loads(line)["question"] for line in lines], options.logs)
            measure()


if __name__ == "__main__":
    main()
