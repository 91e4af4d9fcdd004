"""Time the Langfuse export, and then `/metrics`, erasing and pruning on an installation full of chat logs.

    python -m benchmarks.records DATASET --stand-in COMMAND

The arguments are those of `benchmarks.speed`.
"""

import argparse
import json
import statistics
import time
from pathlib import Path

import httpx

from benchmarks import harness
from benchmarks.speed import server
from tests.support.installation import until

# Each copy of a real turn has a thread of its own and the same steps. A tenth have its recording.
FILL = """
WITH model AS (SELECT * FROM chat_logs WHERE outcome = 'answered' AND cache_entry_id IS NULL LIMIT 1),
copies AS (
    SELECT n, md5(n::text)::uuid AS key, now() - n * interval '100 days' / %(logs)s AS began
    FROM generate_series(1, %(logs)s) n
),
new_threads AS (
    INSERT INTO threads (id, name, by_staff, turn_count, created_at)
    SELECT key, n, false, 1, began FROM copies
),
new_steps AS (
    INSERT INTO steps (turn_id, position, name, status, mapping, start_ms, duration_ms, details, error)
    SELECT key, s.position, name, s.status, mapping, start_ms, s.duration_ms, details, s.error
    FROM copies, model JOIN steps s ON turn_id = model.id
),
new_recordings AS (
    INSERT INTO recordings (turn_id, data)
    SELECT key, data FROM copies, model JOIN recordings ON turn_id = model.id WHERE n %% 10 = 0
)
INSERT INTO chat_logs SELECT copy.* FROM copies, model, jsonb_populate_record(
    NULL::chat_logs, to_jsonb(model) || jsonb_build_object('id', key, 'thread_id', key, 'created_at', began)
) copy
"""
PRUNE = "from observability import retention; retention.prune()"


def export(askai, questions: list[str]) -> str:
    """Let a backlog build up behind a stopped worker, and see what it costs to drain."""
    (worker,) = askai.processes("worker quick")
    worker.suspend()
    try:
        cached = harness.measure(askai.url, questions, clients=16)["cached"]
        before, started = sum(worker.cpu_times()[:2]), time.perf_counter()
    finally:
        worker.resume()
    until(lambda: not askai.sql("SELECT 1 FROM exports LIMIT 1"), 300)
    cpu, seconds = sum(worker.cpu_times()[:2]) - before, time.perf_counter() - started
    each = f"{cpu / len(questions) * 1000:.2f} ms of worker CPU each"
    return f"{len(questions)} traces ({cached} cache hits): {each}, drained in {seconds:.1f} s"


def timed(askai, *command: str) -> str:
    started = time.perf_counter()
    askai.run(*command)
    return f"{time.perf_counter() - started:.1f} s"


def at_size(askai, logs: int) -> None:
    askai.sql(FILL, {"logs": logs})
    askai.sql("VACUUM ANALYZE")
    with httpx.Client(base_url=askai.url, headers={"Authorization": "Bearer token"}, timeout=60) as http:
        first, *rest = (http.get("/metrics").raise_for_status().elapsed.total_seconds() for _ in range(21))
    print(f"/metrics: first {first * 1000:.0f} ms, then a median of {statistics.median(rest) * 1000:.0f} ms")
    print("erase_thread, start-up included:", timed(askai, "erase_thread", "10"))
    print("pruning 7 in 10 recordings:", timed(askai, "shell", "-c", PRUNE))
    askai.run("config", "log_retention_days=1")
    print("pruning 99 in 100 logs:", timed(askai, "shell", "-c", PRUNE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--stand-in", required=True)
    parser.add_argument("--logs", type=int, default=100_000)
    options = parser.parse_args()
    lines = (options.dataset / "questions.jsonl").read_text("utf-8").splitlines()
    questions = [json.loads(line)["question"] for line in lines]
    with server(options.stand_in) as url:
        variables = {"LANGFUSE_BASE_URL": url, "LANGFUSE_PUBLIC_KEY": "pk", "LANGFUSE_SECRET_KEY": "sk"}
        variables |= dict.fromkeys(("ASKAI_MODEL", "ASKAI_EMBEDDING_MODEL"), "stand-in")
        variables |= dict.fromkeys(("ASKAI_MODEL_BASE_URL", "ASKAI_EMBEDDING_BASE_URL"), f"{url}/v1")
        with harness.installation(ASKAI_METRICS_TOKEN="token", **variables) as askai:
            askai.run("config", "reranker_enabled=false")
            askai.run("ingest", options.dataset / "pages", "--base-url", "https://site.example")
            askai.serve()
            until(lambda: askai.processes("worker quick"))
            harness.measure(askai.url, questions[:20], clients=4)
            until(lambda: not askai.sql("SELECT 1 FROM exports LIMIT 1"))
            for asked in (questions[20:], questions[20:] * 5):
                print(export(askai, asked), flush=True)
            at_size(askai, options.logs)


if __name__ == "__main__":
    main()
