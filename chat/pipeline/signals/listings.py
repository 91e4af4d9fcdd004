"""Recognising a question that asks which pages there are, and not what they say.

Such a question is made of closed sets of words, a period and one topic. The topic stands just before the word
for pages or after a word for "about". Anything else in it makes it an ordinary question.
"""

import re
from collections.abc import Sequence
from datetime import date

from chat.corpus.queries import LISTED, CatalogueRequest, Order
from chat.pipeline.signals import cues, periods
from chat.pipeline.signals.cues import Word
from chat.text.terms import CJK_RUN, fold

MAX_LENGTH = 120
ANY_DAY = date(2000, 1, 1)
"""For a caller that has no date, or no use for the period."""

_LEXICON = cues.lexicon("listings.txt")
_HOW_MANY = re.compile(
    r"(?:(?:latest|last|newest|recent|first|oldest|top|最[新近早]的?) ?)"
    r"(\d{1,2}|two|three|four|five|ten|[两二三四五六七八九十])"
    r"(?= ?(?:[a-z]|篇))|\b(\d{1,2}|two|three|four|five|ten)(?= (?:latest|newest|most recent|oldest))",
    re.IGNORECASE,
)
# After "which pages", any verb with a preposition means "about": "deal with", "go into", "touch on".
_VERB = re.compile(r"\A((?:which|what) \w+s )((?!are |is )\w+ (?:with|into|on|over))\b", re.IGNORECASE)
_ASKS_HOW = re.compile(
    r"怎么|怎样|如何|为什么|为何|什么是|找不到|方法|办法|能(?=[生产做])|可以(?![看读])(?<=.{3})"
)


def recognise(question: str, language: str, today: date) -> CatalogueRequest | None:
    if len(question) > MAX_LENGTH or _ASKS_HOW.search(folded := fold(question)):
        return None
    period, rest = periods.take(folded, today)
    limit = LISTED
    if counted := _HOW_MANY.search(rest):
        start, end = counted.span(counted.lastindex or 0)
        limit, rest = periods.number(rest[start:end]), rest[:start] + " " * (end - start) + rest[end:]
    words = _LEXICON.read(_VERB.sub(lambda found: found[1] + "on".ljust(len(found[2])), rest))
    topic = _topic(words)
    before, after = [word.cue for word in words[: topic.start]], [word.cue for word in words[topic.stop :]]
    dated = period != periods.Period()
    if not _asks_for_pages(before, words[topic], after, dated=dated, chinese=bool(CJK_RUN.search(rest))):
        return None
    source, frame = question if len(question) == len(rest) else folded, {*before, *after}
    order = Order.OLDEST if "oldest" in frame else Order.NEWEST if "newest" in frame or dated else Order.BEST
    named = source[words[topic][0].start : words[topic][-1].end] if words[topic] else ""
    return CatalogueRequest(
        " ".join(named.split()).removesuffix("-related"),
        language,
        order,
        period.since,
        period.until,
        limit=min(max(limit, 1), LISTED),
    )


def _topic(words: Sequence[Word]) -> slice:
    places = [at for at, word in enumerate(words) if word.cue in (cues.SUBJECT, "course")]
    return slice(places[0], places[-1] + 1) if places else slice(len(words), len(words))


def _asks_for_pages(
    before: list[str], topic: Sequence[Word], after: list[str], *, dated: bool, chinese: bool
) -> bool:
    frame, inside, noun = {*before, *after}, {word.cue for word in topic}, after[:1]
    before, after = ([cue for cue in side if cue != cues.FILLER] for side in (before, after))
    if ("how" in frame and "count" not in frame) or ("i" in frame and "give" not in frame):
        return False
    if "this" in frame or inside & {"pages", "which", "how", "is", "i", "this"}:
        return False
    ordered = dated or bool(frame & {"newest", "oldest"})
    of_pages = "pages" in frame or ("page" in frame and (ordered or bool(frame & {"give", "have"})))
    of_writing = "publish" in frame and (ordered or bool(frame & {"have", "count", "about", "give"}))
    if not topic:
        news = "which" in frame and (dated or before[-1:] == ["newest"])
        return news or of_writing or ("pages" in frame and "about" not in frame) or (of_pages and ordered)
    if "course" in inside and not of_pages:
        return topic[-1].cue == "course" and bool(frame & {"have", "give"})
    if before[-1:] == ["about"] and not chinese:
        asks = (
            bool(frame & {"which", "give", "have", "count"})
            or ordered
            or (before[0] == "pages" and len(topic) < 3)
        )
        bare = "count" in frame and set(before) <= {
            "how",
            "count",
            "about",
            "is",
            "have",
        }  # "How many on RAG?"
        return bare or (asks and (of_pages or of_writing))
    if chinese:  # After a bare word for pages comes what is said of them, as in 文章链接太长.
        return (of_pages or of_writing) and (before != ["pages"] or bool(after))
    # "ETF articles" asks for a list, and "What are GitHub Pages?" does not.
    offered = ordered or bool(frame & {"give", "have", "count", "publish"}) or not before
    return of_pages and offered and (noun == ["pages"] or (noun == ["page"] and ordered))


def question_for(request: CatalogueRequest) -> str:
    return f"Articles about {request.topic}" if request.language == "en" else f"有哪些{request.topic}文章"
