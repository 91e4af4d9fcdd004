"""JSON-LD: what a page tells search engines of its site and its authors."""

import contextlib
import json
from collections.abc import Iterator, Sequence

from selectolax.lexbor import LexborHTMLParser

from chat.corpus.ingest.readers.front_matter import Fields
from chat.corpus.ingest.readers.masthead import Masthead

_SITES = {"WebSite", "Blog"}
_PAGES = {"Article", "BlogPosting", "NewsArticle", "TechArticle", "WebPage"}


def things(tree: LexborHTMLParser) -> Iterator[Fields]:
    for script in tree.css("script[type='application/ld+json']"):
        with contextlib.suppress(ValueError, RecursionError):  # A browser shows the page all the same.
            data = json.loads(script.text())
            data = Fields(data).get("@graph") or data
            yield from map(Fields, data if isinstance(data, list) else [data])


def masthead(found: Sequence[Fields]) -> Masthead:
    site = _first(found, _SITES)
    return Masthead(site.text("name"), site.text("description"), site.people("author"))


def authors(found: Sequence[Fields]) -> tuple[str, ...]:
    """Of the page itself, and not of a book or a comment that it describes."""
    return _first(found, _PAGES).people("author")


def _first(found: Sequence[Fields], kinds: set[str]) -> Fields:
    return next((thing for thing in found if kinds.intersection(thing.texts("@type"))), Fields())
