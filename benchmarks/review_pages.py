"""Time the Review page on an installation full of chat logs."""

import argparse
import json
import statistics
from pathlib import Path

import httpx

from benchmarks import harness
from tests.support.installation import Installation

LOADS = 10

# A fifth are declined, a tenth have a coverage gap, and one in twenty is rated.
# A number on each question makes nearly every wording distinct, which is the slowest case.
FILL = """
INSERT INTO chat_logs SELECT (jsonb_populate_record(template, jsonb_build_object(
    'id', md5(n::text), 'created_at', now() - random() * interval '80 days',
    'position', null, 'question', asked, 'standalone_question', asked, 'answer', repeat(md5(n::text), 20),
    'outcome', CASE WHEN n %% 5 = 0 THEN 'declined' ELSE 'answered' END,
    'gaps', CASE WHEN n %% 10 = 1 THEN jsonb_build_array(asked) ELSE '[]' END))).*
FROM chat_logs template, (
    SELECT n, (%(questions)s::text[])[1 + floor(random() * %(count)s)] || ' ' || n AS asked
    FROM generate_series(1, %(logs)s) n OFFSET 0
) numbered
"""
RATE = """
INSERT INTO feedback (turn_id, rating, note, given_at, handled)
SELECT id, 'down', question, created_at, false FROM chat_logs WHERE random() < 0.05
"""
# Filed without the wait for their vectors, in a few large groups and thousands of small ones.
FILE = """
INSERT INTO reviews (id, arrivals) SELECT n, 1000000 FROM generate_series(1, 5000) n;
INSERT INTO doubts (turn_id, review_id, position, reasons, rated_at, asked_at, visitor, subject, words,
                    vector, vector_model, state, cleared_by, checked_with, new_evidence)
SELECT id, 1 + floor(5000 * random() ^ 4), row_number() OVER (),
       array_remove(ARRAY[CASE WHEN rating = 'down' THEN 'rated_down' END,
                          CASE WHEN outcome = 'declined' THEN 'declined' END,
                          CASE WHEN gaps <> '[]' THEN 'incomplete' END], NULL),
       given_at, created_at, md5(floor(random() * 20000)::text), question, '{}', repeat('0', 768)::bytea,
       '', 'open', '', '', false
FROM chat_logs LEFT JOIN feedback ON turn_id = id
WHERE outcome = 'declined' OR gaps <> '[]' OR rating = 'down'
"""


def cpu_seconds(askai: Installation) -> float:
    """Of the web process and Postgres, with its finished parallel workers."""
    return sum(sum(p.cpu_times()[:4]) for name in ("askai web", "postgres") for p in askai.processes(name))


def time_page(askai: Installation, http: httpx.Client, url: str) -> str:
    def load() -> float:
        return http.get(url).raise_for_status().elapsed.total_seconds() * 1000

    first, before = load(), cpu_seconds(askai)
    median = statistics.median(load() for _ in range(LOADS))
    cpu = (cpu_seconds(askai) - before) * 1000 / LOADS
    return f"first {first:.0f} ms; then median {median:.0f} ms, CPU {cpu:.0f} ms a load"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", help="a folder to index")
    parser.add_argument("questions", type=Path, nargs="+", help="JSON lines, each with a `question`")
    parser.add_argument("--logs", type=int, default=100_000)
    options = parser.parse_args()
    lines = [line for path in options.questions for line in path.read_text("utf-8").splitlines()]
    questions = [json.loads(line)["question"] for line in lines]
    with harness.installation() as askai:
        askai.serve(options.pages, "--base-url", "https://docs.example")
        askai.run("ingest", options.pages)  # Returns when embedding has stopped competing for the CPU.
        harness.measure(askai.url, questions[:1], clients=1)  # The log that the others are copied from.
        for process in askai.processes("askai worker"):
            process.suspend()
        askai.sql(FILL, {"questions": questions, "count": len(questions), "logs": options.logs})
        askai.sql(RATE)
        askai.sql(FILE)
        askai.sql("VACUUM ANALYZE")
        with httpx.Client(headers={"Cookie": askai.run("admin_cookie").stdout.strip()}, timeout=60) as http:
            for page in ("review/", "review/?page=100", "review/1/", "review/ratings/"):
                print(page, time_page(askai, http, f"{askai.url}/admin/observability/{page}"), flush=True)
        for process in askai.processes("askai worker"):
            process.resume()


if __name__ == "__main__":
    main()
