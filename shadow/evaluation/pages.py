"""Which indexed pages a dataset means by its file stems, paths, slugs and URLs."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from chat.models import Page

_URL, _FILE, _PATH = range(3)


class PageNames:
    """The index as it is when this is made."""

    def __init__(self) -> None:
        pages = list(Page.objects.order_by("url").values_list("url", "location", "slug", "hash"))
        self.count = len(pages)
        self.hash = hashlib.sha256(
            repr([(url, content) for url, _, _, content in pages]).encode()
        ).hexdigest()
        self._urls: dict[tuple[int, str], set[str]] = defaultdict(set)
        for url, location, slug, _ in pages:
            for kind, name in _names(url, location, slug):
                self._urls[kind, _plain(name)].add(url)

    def urls(self, names: Iterable[str]) -> frozenset[str]:
        return frozenset(url for name in self._apart(names) for url in self._meant_by(name))

    def missing(self, names: Iterable[str]) -> list[str]:
        return [name for name in dict.fromkeys(self._apart(names)) if not self._meant_by(name)]

    def _apart(self, names: Iterable[str]) -> Iterator[str]:
        """People type `a, b` for two pages, but a file's name can have a comma too."""
        for name in names:
            parts = [part.strip() for part in re.split("[,;，；、]", name) if part.strip()]
            yield from parts if not self._meant_by(name) and any(map(self._meant_by, parts)) else [name]

    def _meant_by(self, name: str) -> set[str]:
        """A name can fit several pages, such as translations. Only its most exact reading counts."""
        readings = [(_URL, name), (_FILE, name), (_PATH, name)]
        if name.startswith("/"):
            readings.reverse()
        return next(filter(None, (self._urls.get((kind, _plain(text))) for kind, text in readings)), set())


def _names(url: str, location: str, slug: str) -> Iterator[tuple[int, str]]:
    yield _URL, url
    yield _PATH, urlsplit(url).path
    yield _FILE, slug
    parts = PurePosixPath(location).parts
    for start in range(len(parts)):
        tail = PurePosixPath(*parts[start:])
        yield _FILE, str(tail)
        yield _FILE, str(tail.parent / tail.stem)


def _plain(name: str) -> str:
    if "://" in name or name.startswith("/"):
        name = unquote(name.partition("#")[0]).split("://")[-1]
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./").strip("/").casefold()
