"""Time the commands on a small and a ten-times input, and the cache at 1,000 and 100,000 entries.

    python -m benchmarks.interfaces DATASET

DATASET holds pages/ and at least 500 questions.jsonl. Chat and embeddings come from a scripted provider.
"""

import argparse
import json
import statistics
import time
from pathlib import Path

import httpx

from benchmarks import harness, stand_ins

GROW_CACHE = """
INSERT INTO cache_entries SELECT (jsonb_populate_record(entry, jsonb_build_object(
    'id', gen_random_uuid(), 'key', gen_random_uuid(), 'signature', gen_random_uuid()))).*
FROM cache_entries entry, generate_series(1, %s - (SELECT count(*) FROM cache_entries))
WHERE entry.id = (SELECT id FROM cache_entries LIMIT 1)
"""


def time_command(askai, label: str, *arguments: object) -> None:
    seconds = []
    for _ in range(3):
        started = time.perf_counter()
        askai.run(*arguments)
        seconds.append(time.perf_counter() - started)
    print(f"| {label} | {statistics.median(seconds):.2f} s |", flush=True)


def commands(askai, lines: list[str], questions: list[str]) -> None:
    for command in ("config", "admin_cookie"):
        time_command(askai, f"`{command}`", command)
    time_command(askai, "`ask`", "ask", questions[0])
    for turns in (10, 100):
        for question in questions[:turns]:
            reply = httpx.post(f"{askai.url}/api/chat", json={"message": question, "thread_id": f"t{turns}"})
        time_command(askai, f"`replay_thread`, {turns} turns", "replay_thread", f"t{turns}")
    for command in ("show_run", "diagnose"):
        time_command(askai, f"`{command}`", command, reply.headers["X-Trace-Id"])
    for cases in (50, 500):
        dataset = askai.home / "cases.jsonl"
        dataset.write_text("\n".join(lines[:cases]))
        time_command(askai, f"`evaluate`, {cases} cases", "evaluate", dataset)


def cache(askai, questions: list[str]) -> None:
    harness.measure(askai.url, questions, clients=4)
    for entries in (1000, 100_000):
        askai.sql(GROW_CACHE, [entries])
        askai.sql("VACUUM ANALYZE")
        askai.sql("CHECKPOINT")
        polite = "Please, " if entries == 1000 else "Hello, "  # New words each time, so they are embedded.
        for kind, asked in (("repeated", questions), ("reworded", [polite + q for q in questions])):
            result = harness.measure(askai.url, asked, clients=1)
            print(f"| {entries:,} entries, {kind} | {result['p50_ms']} ms | {result['cached']} hits |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    dataset = parser.parse_args().dataset
    lines = (dataset / "questions.jsonl").read_text().splitlines()
    questions = [json.loads(line)["question"] for line in lines]
    with stand_ins.running() as (provider, _, variables):
        provider.critic_seconds = 0
        with harness.installation(**variables | {"LANGFUSE_BASE_URL": ""}) as askai:
            askai.run("config", "reranker_enabled=false")
            askai.run("ingest", dataset / "pages", "--base-url", "https://site.example")
            askai.serve()
            commands(askai, lines, questions)
            cache(askai, questions[-200:])


if __name__ == "__main__":
    main()
