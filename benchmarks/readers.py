"""Puts readers' turns to a running server, and writes out the threads for a judge to read.

    python -m benchmarks.readers ask URL QUESTIONS SITE > transcripts.jsonl
    python -m benchmarks.readers score judged.jsonl...

Raise `visitor_daily_limit` and switch the cache off first. The judge adds a `verdict` to each line: `useful`,
`unhelpful` or `misleading`. docs/benchmarks.md says what those mean.
"""

import argparse
import json
import re
import uuid
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx


def read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def converse(url: str, case: dict) -> dict:
    body, thread = {"thread_id": str(uuid.uuid4()), "page_url": case.get("page_url")}, []
    for question in (*case.get("history", ()), case["question"]):
        stream = httpx.post(f"{url}/api/chat", json=body | {"message": question}, timeout=700).text
        events = {name: json.loads(data) for name, data in re.findall(r"event: (\w+)\ndata: (.*)", stream)}
        offered = [page["url"] for page in events.get("related", ())]
        answer = events["token"]["text"] if "token" in events else f"FAILED: {stream[-200:]}"
        thread.append({"question": question, "answer": answer, "offered": offered})
    return case | {"thread": thread}


def score(cases: list[dict]) -> None:
    verdicts = defaultdict(Counter)
    for case in cases:
        for group in ("all", case["site"], case["lang"][:2], case["kind"]):
            verdicts[group][case["verdict"]] += 1
    for group, counts in verdicts.items():
        print(
            f"{group:<12}{counts.total():>4} turns: {counts['useful']} useful, {counts['misleading']} mislead"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    ask = commands.add_parser("ask")
    ask.add_argument("url")
    ask.add_argument("questions", type=Path)
    ask.add_argument("site")
    ask.add_argument("--concurrency", type=int, default=1, help="Raise it for a slow model.")
    commands.add_parser("score").add_argument("judged", nargs="+", type=Path)
    options = parser.parse_args()
    if options.command == "score":
        score([case for path in options.judged for case in read(path)])
        return
    cases = [case for case in read(options.questions) if case["site"] == options.site]
    with ThreadPoolExecutor(options.concurrency) as threads:
        for case in threads.map(lambda case: converse(options.url, case), cases):
            print(json.dumps(case, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    main()
