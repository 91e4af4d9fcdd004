"""Which pages an owner means by a URL, a path, a file's name, a slug or a title."""

import enum
import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from rapidfuzz.distance import OSA

from chat.models import Page
from observability.matching import folded

Kind = enum.Enum("Kind", ["URL", "FILE", "PATH", "TITLE"])
CHARACTERS_A_SLIP, MAX_SLIPS = 6, 2


class PageNames:
    """Of these pages, or else of the index as it is when this is made."""

    def __init__(self, *given: Page) -> None:
        pages = given or Page.objects.order_by("url").only("url", "location", "slug", "title", "hash")
        self.count = len(pages)
        self.hash = hashlib.sha256(repr([(page.url, page.hash) for page in pages]).encode()).hexdigest()
        self._urls: dict[tuple[Kind, str], set[str]] = defaultdict(set)
        for page in pages:
            for kind, name in _names(page):
                self._urls[kind, _plain(kind, name)].add(page.url)

    def urls(self, names: Iterable[str]) -> frozenset[str]:
        return frozenset(url for name in self._apart(names) for url in self._meant_by(name))

    def missing(self, names: Iterable[str]) -> list[str]:
        return [name for name in dict.fromkeys(self._apart(names)) if not self._meant_by(name)]

    def misspelt(self, name: str) -> frozenset[str]:
        """The pages whose name is a slip or two away. Another number makes another name: part-2, part-3."""
        last = _plain(Kind.URL, name).rpartition("/")[2]
        allowed = min(len(last) // CHARACTERS_A_SLIP, MAX_SLIPS)
        typed = {kind: _plain(kind, name) for kind in Kind}
        near: dict[int, set[str]] = defaultdict(set)
        for (kind, known), urls in self._urls.items():
            slips = OSA.distance(typed[kind], known, score_cutoff=allowed)
            if slips <= allowed and re.findall(r"\d+", known) == re.findall(r"\d+", typed[kind]):
                near[slips] |= urls
        return frozenset(near[min(near, default=0)])

    def _apart(self, names: Iterable[str]) -> Iterator[str]:
        """People type `a, b` for two pages, but a file's name can have a comma too."""
        for name in names:
            parts = [part.strip() for part in re.split("[,;，；、]", name) if part.strip()]
            yield from parts if not self._meant_by(name) and any(map(self._meant_by, parts)) else [name]

    def _meant_by(self, name: str) -> set[str]:
        """A name can fit several pages, such as translations. Only its most exact reading counts."""
        kinds = [Kind.PATH, Kind.FILE, Kind.TITLE] if name.startswith("/") else list(Kind)
        # A copied address may have gained a query on its way.
        spellings = [name, name.partition("?")[0]] if "/" in name else [name]
        found = (self._urls.get((kind, _plain(kind, text))) for text in spellings for kind in kinds)
        return next(filter(None, found), set())


def _names(page: Page) -> Iterator[tuple[Kind, str]]:
    yield Kind.URL, page.url
    yield Kind.PATH, urlsplit(page.url).path
    yield Kind.TITLE, page.title
    yield Kind.FILE, page.slug
    parts = PurePosixPath(page.location).parts
    for start in range(len(parts)):
        tail = PurePosixPath(*parts[start:])
        yield Kind.FILE, str(tail)
        yield Kind.FILE, str(tail.parent / tail.stem)


def _plain(kind: Kind, name: str) -> str:
    if kind is Kind.TITLE:
        return folded(name)
    if kind is not Kind.FILE:
        address = unquote(name.partition("#")[0]).casefold()
        name = re.sub(r"^(?:\w*:?//)?(?:www\.)?|/index\.html?\Z", "", address)
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./").strip("/").casefold()
