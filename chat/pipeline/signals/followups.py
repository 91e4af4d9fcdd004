"""How far a question leans on what came before it, or on the page that the visitor is on."""

import functools
import re
from dataclasses import dataclass
from enum import Enum, auto

from chat.pipeline.signals import remarks
from chat.text import definitions, english
from chat.text.terms import fold

MAX_LENGTH = 120  # A longer question names its own subject.
FEW_WORDS = 2


class Kind(Enum):
    MORE = auto()  # "Tell me more."
    ELLIPSIS = auto()  # "What about leveraged ETFs?"
    PRONOUN = auto()  # "How much does it cost?"
    BARE = auto()  # "Which browsers?"


@dataclass(frozen=True, slots=True)
class FollowUp:
    kind: Kind
    focus: str
    """What the question adds to the subject."""
    may_stand_alone: bool = False


_ELLIPSIS = re.compile(
    r"(?:(?:ok|okay|so|and|but|then|thanks)\W+)*"
    r"(?:what about|how about|what if|same for|(?:tell me )?more (?:about|on)|and|also)\W+(?P<a>.+)"
    r"|(?:那么?|还有|至于)?(?:如果|换成)?是?\s*(?P<b>(?:(?!什么|怎么|如何|哪|为何).)+?)\s*(?:的话)?呢"
    r"|那么?(?!斯|不勒)(?P<c>.{1,14})",
    re.IGNORECASE,
)
_PRONOUN = re.compile(
    r"(?<!\bis )\bit\b(?! (?:take|mean) (?:to|when|if|that)\b)|\bis it\b(?!(?: \w+){1,3} (?:to|that)\b)"
    r"|\b(?:its|they|them|their|he|she|him|his|her|this|these|those)\b"
    r"|\b(?:that|which|first|second|last) ones?\b"
    r"|\bthat(?=,| (?:work|mean|cost|matter|happen)\b|$)|\b(?:is|does|are|do) that\b"
    r"|(?<![其吉维])[它他她]|[这那](?:样|么做)|^那[个些种]|这(?!个?(?:网站|部落格|博客|里|边))|本[文页篇]"
    r"|哪一?个比较|上述|刚[才刚]|两者",
    re.IGNORECASE,
)
_HOW_TO = re.compile(r"\b(?:i|my|how to)\b|怎么|如何|我", re.IGNORECASE)


@functools.lru_cache(maxsize=512)  # The cache, the fixes and the Planner each ask.
def recognise(question: str) -> FollowUp | None:
    text = question.strip().rstrip("?？.。!！ ")
    folded = fold(text)
    if len(text) > MAX_LENGTH:
        return None
    if remark := remarks.recognise(text):
        return FollowUp(Kind.MORE, "") if remark in (remarks.Remark.MORE, remarks.Remark.SHORTER) else None
    # After a subject of the question's own, a pronoun points to that: "What is CORS and why use it?"
    if (pronoun := _PRONOUN.search(folded)) and _is_slight(folded[: pronoun.start()], FEW_WORDS + 1):
        return FollowUp(Kind.PRONOUN, text, not _is_slight(folded, 2 * FEW_WORDS, strange=True))
    if match := _ELLIPSIS.fullmatch(folded):
        source = text if len(text) == len(folded) else folded
        return FollowUp(Kind.ELLIPSIS, source[slice(*match.span(str(match.lastgroup)))].strip(), True)
    name = definitions.asked_for(text)
    if (name and name != folded) or _HOW_TO.search(folded):  # "What is Go?" names its subject, however plain.
        return None
    if _is_slight(folded, FEW_WORDS):
        return FollowUp(Kind.BARE, text, bool(name) and question.strip()[-1] not in "?？")
    return FollowUp(Kind.ELLIPSIS, text, True) if name and question.strip()[-1] in "?？" else None


def _is_slight(text: str, most: int, *, strange: bool = False) -> bool:
    """Whether its own words are few, and everyday ones. A Chinese word is two characters."""
    words = remarks.subject_words(text)
    everyday = all(not word.isascii() or english.strangeness(word) < english.EVERYDAY for word in words)
    return sum(1 if word.isascii() else 0.5 for word in words) <= most and (everyday or strange)
