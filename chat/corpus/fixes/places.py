"""The part of a page that a fix prefers, and the passages that it stands for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self
from urllib.parse import unquote

from chat.corpus.fixes.rules import Rules
from chat.corpus.search.ranking import language_distance
from chat.runtime import db

TOP = "top"
"""The anchor of what comes before a page's first heading, as in HTML."""
ROOM = 2000
"""The most that is quoted of a place, in bytes, unless one passage is longer."""
ENOUGH_WORDS, MAX_WORDS = 20, 40
"""The length of the words that name a passage."""

_TEXT = ":~:text="
_WORDS = re.compile(r"[^\W_]+(?: [^\W_]+){0,4}")
_PASSAGES = """
SELECT p.id, g.url, g.language, anchor, headings, text, p.hash FROM passages p JOIN pages g ON g.id = page_id
WHERE translation_key = (SELECT translation_key FROM pages WHERE url = %s) ORDER BY g.url, position
"""


class Part(NamedTuple):
    """A passage, as far as a place needs to know it."""

    id: int
    url: str
    language: str
    anchor: str
    headings: list[str]
    text: str
    hash: str


@dataclass(frozen=True, slots=True)
class Place:
    url: str
    anchor: str = ""
    words: str = ""
    """Narrows it to the passages that have them, as a browser's "Copy link to highlight" does."""

    @classmethod
    def at(cls, address: str) -> Self:
        url, _, fragment = address.partition("#")
        anchor, _, directive = fragment.partition(_TEXT)
        # A browser writes `prefix-,start,end,-suffix`, of which only the start is always there.
        start = next((term for term in directive.split("&")[0].split(",") if not term.endswith("-")), "")
        return cls(url, anchor, unquote(start))

    def __str__(self) -> str:
        fragment = self.anchor + (_TEXT + re.sub(r"\W+", "%20", self.words) if self.words else "")
        return f"{self.url}#{fragment}" if fragment else self.url

    def holds(self, part: Part) -> bool:
        is_in_section = part.url == self.url and self.anchor in ("", part.anchor or TOP)
        return is_in_section and _letters(self.words) in _letters(part.text)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


async def parts(url: str) -> list[Part]:
    """Of a page and its translations, each in page order."""
    return [Part(*row) for row in await db.fetch(_PASSAGES, [url])]


async def shown(place: Place, language: str, rules: Rules) -> list[Part]:
    """Its passages in page order, from the translation nearest to `language` that has them."""
    every = await parts(place.url)
    if not (own := list(filter(place.holds, every))):
        return []
    urls = dict.fromkeys(part.url for part in every if part.url != place.url)
    versions = (
        [part for part in version if not rules.excludes(part.url, part.anchor)]
        for version in (own, *(_translated(place, own, every, url) for url in urls))
    )
    return min(filter(None, versions), key=lambda v: language_distance(v[0].language, language), default=[])


def _translated(place: Place, own: list[Part], every: list[Part], url: str) -> list[Part]:
    """Anchors are often translated too. Where two pages have the same outline, their sections pair off."""
    original, translation = ([part for part in every if part.url == page] for page in (place.url, url))
    if not (place.anchor or place.words):
        return translation
    anchors = {part.anchor for part in own}
    ours, theirs = ({part.anchor: len(part.headings) for part in page} for page in (original, translation))
    if not anchors <= theirs.keys() and list(ours.values()) == list(theirs.values()):
        anchors = {twin for anchor, twin in zip(ours, theirs, strict=True) if anchor in anchors}
    sections = [part for part in translation if part.anchor in anchors]
    whole = [part for part in original if part.anchor in {each.anchor for each in own}]
    if len(sections) == len(whole):
        return [twin for part, twin in zip(whole, sections, strict=True) if part in own]
    return sections


async def around(url: str, digest: str) -> Place:
    """The widest place whose quote is sure to hold this passage: its section, if that is quoted whole."""
    page = [part for part in await parts(url) if part.url == url]
    if not (part := next((each for each in page if each.hash == digest), None)):
        return Place(url)
    section = [each for each in page if each.anchor == part.anchor]
    anchor = "" if section == page else part.anchor or TOP
    return Place(url, anchor, "" if _fits(section) else _own_words(part, section))


def _fits(section: Sequence[Part]) -> bool:
    return len(section) == 1 or sum(len(part.text.encode()) for part in section) <= ROOM


def _own_words(part: Part, section: Sequence[Part]) -> str:
    others = [_letters(each.text) for each in section if each != part]
    phrases = (words[:MAX_WORDS] for words in _WORDS.findall(part.text))
    own = (words for words in phrases if not any(_letters(words) in text for text in others))
    return max(own, key=lambda words: min(len(words.encode()), ENOUGH_WORDS), default="")
