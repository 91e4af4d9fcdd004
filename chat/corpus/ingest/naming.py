"""A name for a site that states none."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from chat.corpus import urls
from chat.corpus.ingest.readers.masthead import TITLE_SEPARATOR, in_home_title
from chat.corpus.models import Page
from chat.corpus.sources import SAMPLE, Source

CONTAINERS = {
    "blog",
    "blogs",
    "post",
    "posts",
    "articles",
    "doc",
    "docs",
    "page",
    "pages",
    "p",
    "site",
    "content",
}
ENOUGH_TITLES = 3


def guess(source: Source, home_url: str, home: Page | None, titles: Sequence[str]) -> str:
    if source.location == SAMPLE:
        return "Ask AI sample blog"
    home_url = home_url or source.location  # A sitemap may have no home page beside it.
    is_published = source.own_path not in home_url
    host = urls.host_of(home_url) if is_published else ""
    folders = () if urls.is_web(source.location) else PurePath(source.location).parts[:-3:-1]
    return (
        _in_most(titles)
        or (in_home_title(home.title) if home and home.title != home.slug else "")
        or _as_titles_spell([*host.split(".")[:-1], *folders], titles)
        or host
        or source.name
    )


def _in_most(titles: Sequence[str]) -> str:
    """The "Shop" of "Kettles | Shop"."""
    endings = Counter(parts[-1] for parts in map(TITLE_SEPARATOR.split, titles) if len(parts) > 1)
    return next((name for name, count in endings.items() if count > max(1, len(titles) / 2)), "")


def _as_titles_spell(labels: Sequence[str], titles: Sequence[str]) -> str:
    """A part of the host, or a folder's name, that the titles use too: `fastapi-docs` is FastAPI."""
    for label in labels:
        words = [
            re.escape(word) for word in re.split("[-_ ]", label) if word and word.lower() not in CONTAINERS
        ]
        name = re.compile(rf"\b{'[-_ ]'.join(words)}\b", re.IGNORECASE)
        spellings = Counter(found[0] for found in map(name.search, titles) if found and words)
        if spellings.total() >= ENOUGH_TITLES:
            return spellings.most_common(1)[0][0]
    return ""
