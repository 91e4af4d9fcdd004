"""The two sides of a question that compares."""

import re

from chat.text.scripts import count_han
from chat.text.terms import fold

MAX_LENGTH = 160
MAX_WORDS = 6

_A, _B = "(?P<a>.{1,60}?)", "(?P<b>.{1,60}?)"
_LEAD = r"(?:(?:what'?s?|which|how|is|are|does|do|the|should|i|use|when|to|why|pick|choose|better)\W+)*"
_ZH_AND = " ?(?:跟|和|与|及|还是|vs) ?"
_FORMS = (
    rf"{_LEAD}{_A} (?:vs?\.?|versus|compared? (?:to|with)|(?:differs?|different) (?:from|to)"
    rf"|\w+er than|the same as|stacks? up (?:against|to)) {_B}(?:, (?:which|what).*)?",
    rf".*?\b(?:diff\w*|comparison|choose|choosing) (?:between|btw|of) {_A} (?:and|or|&) {_B}",
    rf"compare {_A} (?:and|with|to) {_B}",
    rf"{_LEAD}(?P<a>[^\s,]+) (?:or|还是) (?P<b>[^\s,]+)",
    rf"{_LEAD}{_A} (?:and|or) {_B},? (?:which\b.*|compare|(?:what'?s (?:the )?)?diff\w*|the same)",
    rf"(?:should i|which is \w+|which one|when to)\W+{_LEAD}{_A} or {_B}",
    rf"(?:why|when)(?: \w+){{0,2}} (?:use|pick|choose) {_A} (?:over|instead of) {_B}",
    rf"(?:比较一?下?)?{_A}{_ZH_AND}{_B}(?:之间|两者)?[的, ]*(?:有什么|有何|有啥)?"
    r"(?:差|区别|不同|比较|相比|哪一?[个种](?:比较|[更较好快适]|$)|一样|怎么选).*",
    rf"(?:比较一?下?|[该要]?[选用]) ?{_A}{_ZH_AND}{_B}",
    rf"{_A}(?:(?<=[^\x00-\x7f]) ?vs\.?|对比|相较于){_B}",
    rf"{_A}(?<!对)比(?![较特例如]){_B}(?:好|快|强).*",
)
_CLAUSE = re.compile(r"\b(?:is|are|that|in$)\b|^code\b|怎[么麼]|[為为]什[么麼]|[,，、?？]", re.IGNORECASE)
_PATTERNS = [re.compile(form, re.IGNORECASE) for form in _FORMS]


def sides(question: str) -> tuple[str, ...]:
    """Empty if it does not compare."""
    text = " ".join(question.split()).rstrip("?？.。!！ ")
    folded = fold(text) if len(text) <= MAX_LENGTH else ""
    source = text if len(folded) == len(text) else folded
    for pattern in _PATTERNS:
        if found := pattern.fullmatch(folded):
            both = tuple(source[slice(*found.span(side))].strip(" ,") for side in "ab")
            return both if all(map(_is_a_name, both)) else ()
    return ()


def _is_a_name(side: str) -> bool:
    """A side that runs on, or is a clause, shows that the words only happened to look like a comparison."""
    return len(side.split()) + count_han(side) / 2 <= MAX_WORDS and not _CLAUSE.search(side)
