"""Messages that name no subject: small talk, and requests about the site, the page or the last answer."""

import re
from enum import StrEnum, auto

from chat.pipeline.signals import cues
from chat.text import definitions
from chat.text.terms import fold

MAX_LENGTH = 100


class Remark(StrEnum):
    HELLO = auto()
    THANKS = auto()
    NOTED = auto()
    GOODBYE = auto()
    ASSISTANT = auto()
    SITE = auto()
    AUTHOR = auto()
    SUMMARY = auto()
    MORE = auto()
    SHORTER = auto()


SMALL_TALK = {Remark.HELLO, Remark.THANKS, Remark.GOODBYE}

_LEXICON = cues.lexicon("remarks.txt")
# The first whose cues are all in the message.
_MEANINGS: dict[str, Remark | None] = {
    "shorter": Remark.SHORTER,
    "author": Remark.AUTHOR,
    "who you": Remark.ASSISTANT,
    "who make": Remark.AUTHOR,
    "who write": Remark.AUTHOR,
    "who site": Remark.AUTHOR,
    "site make": None,  # "What is this blog built with?" is for a page to say.
    "site": Remark.SITE,
    "summary": Remark.SUMMARY,
    "what page": Remark.SUMMARY,
    "what here": Remark.SITE,
    "what write": Remark.SITE,
    "bot": Remark.ASSISTANT,
    "goodbye": Remark.GOODBYE,
    "more": Remark.MORE,
    "thanks": Remark.THANKS,
    "yes": Remark.MORE,
    "hello": Remark.HELLO,
    "what you": Remark.ASSISTANT,
    "how you": Remark.HELLO,
    "noted": Remark.NOTED,
}
_PLACES = [
    "first|top|one|1st|1|一",
    "second|two|2nd|2|二",
    "third|three|3rd|3|三",
    "fourth|four|4th|4|四",
    "fifth|five|5th|5|五",
    "sixth|6th|6|六",
    "seventh|7th|7|七",
    "eighth|8th|8|八",
    "ninth|9th|9|九",
    "tenth|10th|10|十",
]
_ORDINAL = re.compile(
    r"\b(?:the )?(?P<a>first|top(?= one)|second|third|[a-z]{3,5}th|\d{1,2}(?:st|nd|rd|th)|last)"
    r"(?: (?:one|post|article|page|link|item)\b|(?=\W*$))"
    r"|(?:^|(?<!\w)#|\b(?:number|option|item) |\bno\. ?)(?P<b>\d{1,2}|one|two|three|four|five)号?"
    r"(?=\W*(?:about|please|pls)?\W*$)"
    r"|第 ?(?P<c>[一二三四五六七八九十]|\d{1,2}) ?[个篇项则条]|(?P<d>最后)(?:一|那)?[个篇项则条]",
    re.IGNORECASE,
)


def recognise(message: str) -> Remark | None:
    if len(message) > MAX_LENGTH:
        return None
    found = _cues_in(message)
    if cues.SUBJECT in found or ("how" in found and found & {"make", "write", "page", "site", "author"}):
        return None
    is_a_name = "what" in found and found & {"more", "shorter"} and definitions.asked_for(message)
    return None if is_a_name else _meaning(found)  # "What is Go?"


def _cues_in(message: str) -> set[str]:
    return {word.cue for word in _LEXICON.read(fold(message))}


def _meaning(found: set[str]) -> Remark | None:
    return next((remark for needed, remark in _MEANINGS.items() if found.issuperset(needed.split())), None)


def courtesy_in(message: str) -> Remark | None:
    """The greeting, thanks or goodbye in a short message that asks nothing, whatever else it says."""
    words = _LEXICON.read(fold(message[:MAX_LENGTH]))
    found = {word.cue for word in words}
    asks = found & {"what", "how", "who"} or re.search("[?？吗嗎呢]", message)
    return None if asks or len(words) > 6 else _meaning(found & {"hello", "thanks", "goodbye"})


def subject_words(message: str) -> list[str]:
    """Its words that are of no closed set. In Chinese, these are single characters."""
    folded = fold(message)
    return [folded[word.start : word.end] for word in _LEXICON.read(folded) if word.cue == cues.SUBJECT]


def names_nothing(message: str) -> bool:
    return not subject_words(message)


def names_a_page(message: str) -> bool:
    return "page" in _cues_in(message)


def asks_for_a_maker(message: str) -> bool:
    """As in "Who made this?", which is about the site only if nothing else is being read or talked of."""
    found = _cues_in(message)
    return found >= {"who", "make"} and not found & {"site", "page", "author", "here", "you"}


def without_opener(message: str) -> str:
    """The message without the "hi," or "ok thanks!" before its question."""
    for pause in reversed(list(re.finditer(r"[,.!，。！~～]+\s*(?=\w)", message[:40]))):
        if recognise(message[: pause.start()]) in (Remark.HELLO, Remark.THANKS, Remark.NOTED):
            return message[pause.end() :]
    return message


def pick(message: str) -> tuple[int, str] | None:
    """The place in a list that "the second one" points to, from 0 or as -1, and the rest of the message."""
    folded = fold(message)
    if len(message) > MAX_LENGTH or not (found := _ORDINAL.search(folded)):
        return None
    said, rest = found[str(found.lastgroup)].lower(), f"{folded[: found.start()]} it {folded[found.end() :]}"
    if said in ("last", "最后"):
        return -1, rest
    return next(((place, rest) for place, names in enumerate(_PLACES) if said in names.split("|")), None)
