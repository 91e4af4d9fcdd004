"""The pages that a site's sitemaps list, in any of the protocol's forms: XML, a feed, or plain text."""

import contextlib
import re
import zlib
from collections.abc import Iterable, Iterator
from urllib.parse import urljoin
from xml.etree import ElementTree

from w3lib.encoding import html_to_unicode

from chat.corpus import urls
from chat.corpus.ingest.readers.entries import PageError
from chat.corpus.ingest.readers.fetching import Fetcher

MAX_SITEMAP_BYTES = 50 * 2**20
"""The protocol's own limit."""
MAX_SITEMAPS = 200

_GZIP = b"\x1f\x8b"
_XML = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->)*+<(?:\w+:)?(?:urlset|sitemapindex|rss|feed)\b", re.S)
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:]]>|\Z))|&(?!#?\w+;)", re.S)


def is_sitemap(body: bytes) -> bool:
    return body.startswith(_GZIP) or _is_listing(_text(body[:10_000]))


def read(fetcher: Fetcher, sitemaps: Iterable[str]) -> tuple[list[str], list[str]]:
    """Page URLs from these sitemaps and those that they name, and what went wrong with any of them."""
    queue = list(dict.fromkeys(sitemaps))
    pages: list[str] = []
    faults: list[str] = []
    for count, url in enumerate(queue):
        if count == MAX_SITEMAPS:
            return pages, [*faults, f"more than the limit of {MAX_SITEMAPS} sitemaps"]
        try:
            found_at, text = _load(fetcher, url)
            listed, others = _locations(text)
        except (PageError, ElementTree.ParseError, zlib.error) as error:
            faults.append(f"cannot read the sitemap {url}: {error}")
            continue
        pages += _absolute(found_at, listed)
        queue += sorted(set(_absolute(found_at, others)) - set(queue))
    return pages, faults


def discover(fetcher: Fetcher, folder: str) -> list[str]:
    """The pages in the sitemaps that a site names or keeps in the usual places. Many sites have none."""
    named = _absolute(urljoin(folder, "/"), fetcher.robots.sitemaps)
    usual = [urljoin(folder, name) for name in ("sitemap.xml", "/sitemap.xml", "sitemap-index.xml")]
    return read(fetcher, [*named, *usual])[0]


def _load(fetcher: Fetcher, url: str) -> tuple[str, str]:
    url, reply = fetcher.follow(url, MAX_SITEMAP_BYTES)
    if reply.status != 200:
        raise PageError(f"HTTP {reply.status}")
    if (body := reply.body).startswith(_GZIP):
        unpacker = zlib.decompressobj(wbits=31)
        body = unpacker.decompress(body, MAX_SITEMAP_BYTES)
        if not unpacker.eof:
            raise PageError(f"cut short, or larger than the limit of {MAX_SITEMAP_BYTES:,} bytes")
    if not _is_listing(text := _text(body)):
        raise PageError("it is not a sitemap")
    return url, text


def _text(body: bytes) -> str:
    return html_to_unicode(None, body)[1].strip()


def _is_listing(text: str) -> bool:
    return urls.is_web(text) or bool(_XML.match(text))


def _locations(text: str) -> tuple[Iterable[str | None], Iterable[str | None]]:
    """Of pages, and of further sitemaps."""
    if urls.is_web(text):
        return text.splitlines(), []
    # Sitemaps made from a template often leave the `&` of a query unescaped.
    root = ElementTree.fromstring(_BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", text))
    pages = [node.text for path in ("{*}url/{*}loc", "channel/item/link") for node in root.iterfind(path)]
    entries = root.iterfind("{*}entry/{*}link")
    pages += [link.get("href") for link in entries if link.get("rel", "alternate") == "alternate"]
    return pages, [node.text for node in root.iterfind("{*}sitemap/{*}loc")]


def _absolute(base: str, locations: Iterable[str | None]) -> Iterator[str]:
    for location in locations:
        if location and location.strip():
            with contextlib.suppress(ValueError):  # What is no URL leads to no page.
                yield urljoin(base, location.strip())
