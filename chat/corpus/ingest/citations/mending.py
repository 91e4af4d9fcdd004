"""Where a page and its sections really are. A link is mended only when one place, and no other, fits."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from urllib.parse import unquote

from chat.corpus import urls
from chat.corpus.ingest.citations.published import Published, Shown, letters

MAX_NAMESAKES = 8
MAX_STRANGERS = 50
"""With no address that is named like a page, the unclaimed ones are all tried if there are this few."""
_TO_KNOW, _TO_MOVE = 0.3, 0.6
"""The share of a page's phrases that shows it to be at its own address, and at another."""
_PHRASES, _PHRASE_LETTERS = 40, 8


@dataclass(frozen=True)
class Cited:
    """A page, with the links that its generator's rules give it."""

    url: str
    title: str
    names: tuple[str, ...]
    """What its address may end in."""
    headings: dict[str, str]
    """By anchor."""
    text: str

    @cached_property
    def phrases(self) -> list[str]:
        found = list(filter(None, map(letters, re.split(r"[\n.,;:!?|。，；：！？]", self.text))))
        telling = [phrase for phrase in found if len(phrase) >= _PHRASE_LETTERS] or found
        return telling[:: len(telling) // _PHRASES + 1]

    def share_in(self, shown: Shown) -> float:
        return sum(phrase in shown.text for phrase in self.phrases) / (len(self.phrases) or 1)

    def is_in(self, shown: Shown) -> bool:
        """Some hosts answer every unknown address with the home page."""
        return not shown.is_html or shown.has_title(letters(self.title)) or self.share_in(shown) >= _TO_KNOW


@dataclass(frozen=True, slots=True)
class Finding:
    url: str
    trouble: str = ""
    """Why the page itself does not open."""
    mended_anchors: dict[str, str] = field(default_factory=dict)
    dead_anchors: list[str] = field(default_factory=list)


class Finder:
    """Raises `PageError` when the site does not say whether a page is there."""

    def __init__(self, site: Published, claimed: Collection[str]) -> None:
        self.site, self.claimed = site, set(claimed)
        self.opened: dict[str, Shown | None] = {}

    def find(self, page: Cited, last_found_at: str) -> Finding:
        answers = []
        for url in filter(None, (page.url, last_found_at)):
            if (shown := self.site.open(url)) and page.is_in(shown):
                return _with_anchors(page, url, shown)
            answers.append(shown)
        if moved := self._moved(page):
            self.claimed.add(moved[0])
            return _with_anchors(page, *moved)
        return Finding(page.url, "shows another page" if answers[0] else "does not exist")

    def _moved(self, page: Cited) -> tuple[str, Shown] | None:
        named = {url for name in page.names for url in self._by_name.get(_name(name), ())} - self.claimed
        if named:
            tried = sorted(named, key=lambda url: (-_likeness(url, page.url), url))[:MAX_NAMESAKES]
        else:
            tried = self._unclaimed if len(self._unclaimed) <= MAX_STRANGERS else []
        fits: defaultdict[tuple[bool, float, int], list[tuple[str, Shown]]] = defaultdict(list)
        for url in tried:
            if url not in self.claimed and (shown := self._open(url, keep=not named)):
                is_titled, share = shown.has_title(letters(page.title)), page.share_in(shown)
                if share >= _TO_MOVE and (is_titled or named):
                    fits[is_titled, share, _likeness(url, page.url)].append((url, shown))
        best = fits[max(fits)] if fits else []
        return best[0] if len(best) == 1 else None

    def _open(self, url: str, *, keep: bool) -> Shown | None:
        shown = self.opened[url] if url in self.opened else self.site.open(url)
        if keep:
            self.opened[url] = shown
        return shown

    @cached_property
    def _unclaimed(self) -> list[str]:
        return sorted(set(self.site.listed()) - self.claimed)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for url in self._unclaimed:
            found[_name(PurePosixPath(urls.path_of(url)).name)].append(url)
        return found


def _name(name: str) -> str:
    """Without what generators add or drop: a date or number before it, an ending, accents and signs."""
    bare = re.sub(r"\A[\d_.-]+(?<=[_.-])(?=.)|\.html?\Z", "", name)
    return letters(unicodedata.normalize("NFKD", bare))


def _likeness(url: str, other: str) -> int:
    """A step that only one has counts against it: `/fr/a/` may show the untranslated text of `/a/`."""
    steps, others = (set(map(_name, PurePosixPath(urls.path_of(each)).parts)) for each in (url, other))
    return len(steps & others) - len(steps - others)


def _with_anchors(page: Cited, url: str, shown: Shown) -> Finding:
    finding = Finding(url)
    taken = set(map(unquote, page.headings))
    for anchor, heading in page.headings.items():
        if not shown.is_html or unquote(anchor) in shown.ids:
            continue
        if real := next((each for each in shown.ids_of(letters(heading)) if each not in taken), ""):
            taken.add(real)
            finding.mended_anchors[anchor] = urls.fragment(real)
        else:
            finding.dead_anchors.append(anchor)
    return finding
