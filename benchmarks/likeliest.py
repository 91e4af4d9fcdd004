"""On answers that really are bad, see whether `diagnose` offers the right page, and what it says unaided.

    askai shell -c "from benchmarks.likeliest import main; main('QUESTIONS.jsonl')"

It asks the questions of the site that is indexed. Each line has `question` and `expected_pages`, and may have
`history`, `page_url` and `answers`. An answer is bad if it cites no such page, or has none of the `answers`.
"""

import json
import statistics
import time
import uuid
from collections import Counter
from pathlib import Path

from chat.models import ChatLog, Page
from chat.runtime import loop
from chat.turn import live, saved_settings, steps
from chat.turn.request import TurnRequest
from observability.diagnosis.diagnose import diagnose
from observability.expectations import Expectation
from observability.matching import contains
from observability.pages import PageNames


def ask(case: dict) -> ChatLog:
    options = {"staff": "benchmark", "bypass_cache": True, "page_url": case.get("page_url", "")}
    thread = str(uuid.uuid4())
    for question in (*case.get("history", ()), case["question"]):
        log = loop.wait(steps.take(TurnRequest(question, thread, **options))).log
    return log


def main(path: str) -> None:
    loop.wait(live.load_local_models(loop.wait(saved_settings.current())))
    names, tally, causes, seconds = PageNames(), Counter(), Counter(), []
    keys = dict(Page.objects.values_list("url", "translation_key"))
    for case in map(json.loads, Path(path).read_text("utf-8").splitlines()):
        if not (right := {keys[url] for url in names.urls(case.get("expected_pages", ()))}):
            continue
        log = ask(case)
        cited = any(keys[page["url"]] in right for page in log.sources)
        tally["asked"] += 1
        if cited and any(contains(log.answer, words) for words in case.get("answers") or [log.answer]):
            continue
        started, found = time.perf_counter(), diagnose(log, Expectation())
        seconds.append(time.perf_counter() - started)
        offered = [hit for hit in found.passages if keys[hit.page.url] in right]
        kind = "wrong words" if cited else "wrong page or none"
        tally.update({kind: 1, f"{kind}: offered": bool(offered)})
        picked = diagnose(log, Expectation.of(offered[0])).cause if offered else "not offered"
        causes.update((f"unaided: {found.cause}", f"picked: {picked}"))
        print(log.trace_id, kind, found.cause, picked, case["question"], sep=" | ", flush=True)
    print(dict(tally), dict(sorted(causes.items())), f"median {statistics.median(seconds):.1f} s", sep="\n")
