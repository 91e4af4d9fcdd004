"""Take answers that really were bad through `diagnose` and `fix`, as an owner would.

    askai shell -c "from benchmarks.remedies import main; main('SITE')"

It asks that site's questions of the index, and saves no fix. An answer is good if it cites an expected page
and has one of the expected phrases. The owner picks the first passage offered that is on such a page, or
else names the page, and then takes the first remedy that gives a good answer.
"""

import json
import uuid
from collections import Counter

from benchmarks.fix_matching import QUESTIONS
from chat.corpus.fixes.rules import Rules
from chat.models import ChatLog, Page
from chat.runtime import loop
from chat.turn import live, saved_settings, steps
from chat.turn.request import TurnRequest
from observability import investigations
from observability.expectations import Expectation
from observability.fixes import trying
from observability.fixes.backtest import Backtest
from observability.fixes.remedies import Kind, Remedy
from observability.fixes.trying import Reply
from observability.matching import contains
from observability.pages import PageNames
from observability.replay import rerun, subject


def ask(case: dict) -> ChatLog:
    options = {"staff": "benchmark", "bypass_cache": True, "page_url": case.get("page_url", "")}
    thread = str(uuid.uuid4())
    for question in (*case.get("history", ()), case["question"]):
        log = loop.wait(steps.take(TurnRequest(question, thread, **options))).log
    return log


def right_pages(case: dict) -> set[str]:
    keys = Page.objects.filter(url__in=PageNames().urls(case["expected_pages"])).values("translation_key")
    return set(Page.objects.filter(translation_key__in=keys).values_list("url", flat=True))


def is_good(reply: Reply | None, case: dict) -> bool:
    cites = reply is not None and not right_pages(case).isdisjoint(reply.sources)
    return cites and any(contains(reply.answer, words) for words in case["answers"])


def first_that_mends(log: ChatLog, case: dict) -> Remedy | None:
    offered = (each for each in trying.all_that_fit(log) if each.remedy.kind is Kind.PAGE)
    return next((each.remedy for each in offered if is_good(each.reply, case)), None)


def with_fix(log: ChatLog, remedy: Remedy) -> Reply:
    return Reply.of(loop.wait(rerun.changed(subject.load(log).input, fixes=remedy.added_to(Rules()))))


def main(site: str) -> None:
    loop.wait(live.load_local_models(loop.wait(saved_settings.current())))
    lines = (QUESTIONS / "bad-answers.jsonl").read_text("utf-8").splitlines()
    asked = [(case, ask(case)) for case in map(json.loads, lines) if case["site"] == site]
    tally = Counter()
    for case, log in asked:
        if "answers" not in case or is_good(Reply.received(log), case):
            continue
        right, unaided = right_pages(case), first_that_mends(log, case)
        five = investigations.diagnose_now(log, Expectation()).passages
        picked = next((Expectation.of(hit) for hit in five if hit.page.url in right), None)
        cause = investigations.diagnose_now(log, picked or Expectation(case["expected_pages"][0])).cause
        remedy = first_that_mends(log, case)
        found = {"bad": 1, "among the five": bool(picked), "mended unaided": bool(unaided), str(cause): 1}
        found |= {"mended": bool(remedy), "rewordings": len(case["rewordings"])}
        if remedy:
            reworded = (with_fix(ask(case | {"question": text}), remedy) for text in case["rewordings"])
            others = Backtest(remedy).of(other for _, other in asked if other != log)
            changed = [change.question for change in others.changes]
            found |= {"rewordings mended": sum(is_good(reply, case) for reply in reworded)}
            found |= {"others": others.questions, "others changed": len(changed)}
        print(case["question"], found, remedy and (remedy.value, changed), sep=" | ", flush=True)
        tally.update(found)
    print(dict(tally))
