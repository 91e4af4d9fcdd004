"""On answers that really are bad, see whether a remedy that `fix` offers mends them.

    askai shell -c "from benchmarks.remedies import main; main('SITE')"

It asks the readers' questions for the site that is indexed. An answer is good if it cites an expected page
and has one of the expected phrases. Where nothing offered is good, the first expected page is preferred.
"""

import json
from collections import Counter

from benchmarks.fix_matching import QUESTIONS
from benchmarks.likeliest import ask
from chat.runtime import loop
from chat.turn import live, saved_settings
from observability.fixes import entry, trying
from observability.fixes.remedies import Kind
from observability.fixes.trying import Reply
from observability.matching import contains
from observability.pages import PageNames
from observability.replay import subject


def is_good(reply: Reply | None, case: dict, right: frozenset[str]) -> bool:
    cites = reply is not None and not right.isdisjoint(reply.sources)
    return cites and any(contains(reply.answer, words) for words in case.get("answers") or [reply.answer])


def main(site: str) -> None:
    loop.wait(live.load_local_models(loop.wait(saved_settings.current())))
    names, tally = PageNames(), Counter()
    for case in map(json.loads, (QUESTIONS / "readers-fitting.jsonl").read_text("utf-8").splitlines()):
        if case["site"] != site or not (right := names.urls(case.get("expected_pages", ()))):
            continue
        log = ask(case)
        if is_good(Reply.received(log), case, right):
            continue
        offered = [tried.reply for tried in trying.all_that_fit(log) if tried.reply]
        mended = named = any(is_good(reply, case, right) for reply in offered)
        if not mended:
            turn = subject.load(log)
            named = is_good(
                trying.attempt(turn, entry.read(Kind.PAGE, min(right), turn.input)).reply, case, right
            )
        page = any(not right.isdisjoint(reply.sources) for reply in offered)
        tally.update({"bad": 1, "right page offered": page, "mended": mended, "or by naming the page": named})
    print(dict(tally))
