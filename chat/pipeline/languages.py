"""Which language an answer should be in."""

import re

from chat.pipeline.run import History
from chat.text import scripts
from chat.text.scripts import ENGLISH, SIMPLIFIED, TRADITIONAL

_NAME = r"(?P<{}>english|(?:traditional |simplified )?chinese|英[文语語]|(?:繁[体體]|[简簡][体體])?中文)"
_NAMES = {"en": ENGLISH, "英": ENGLISH, "tr": TRADITIONAL, "繁": TRADITIONAL, "si": SIMPLIFIED}
_NAMES |= dict.fromkeys("简簡", SIMPLIFIED)
# A request is a clause of its own. "Can the bot answer in Chinese?" is a question.
_REQUEST = re.compile(
    r"(?:^|(?<=[,.?!(，。？！（])|(?<=[^\x00-\x7f])(?=[ 请請])) ?(?:please )?(?:"
    rf"(?:(?:answer|reply|respond|explain)(?: me| it| this| that)? )?in {_NAME.format('a')}(?: please)?"
    rf"(?= ?(?:[,.:!)]|$))|{_NAME.format('b')},? please"
    rf"|[请請]?[用以]{_NAME.format('c')}(?:[来來]?(?:回答|回[复覆]|[说說]明|解[释釋])|(?=[，。：！]|$))"
    r")[,.:!)，。：！）]*",
    re.IGNORECASE,
)


def without_request(question: str) -> str:
    """The question without its "answer in English", which says nothing of its subject."""
    return _REQUEST.sub("", question).strip(" ,(，（") or question


def answer_language(question: str, history: History | None = None) -> str:
    """The language that the visitor asks for, or else the one that they write in."""
    written = scripts.detect(question)
    earlier = " ".join(turn.question for turn in history.turns) if history else ""
    if written == ENGLISH and earlier and len(question.split()) == 1 and not question.islower():
        written = scripts.detect(earlier)  # A lone name, such as "ETF?", is in no language.
    script = scripts.script(question) or scripts.script(earlier) or TRADITIONAL
    if asked := _REQUEST.search(question):
        name = (asked["a"] or asked["b"] or asked["c"]).lower()
        return next((code for start, code in _NAMES.items() if name.startswith(start)), script)
    return ENGLISH if written == ENGLISH else script
