"""The pages that a site's sitemaps list."""

import zlib
from collections.abc import Iterable
from xml.etree import ElementTree

from chat.corpus.ingest.readers.entries import PageError
from chat.corpus.ingest.readers.fetching import Fetcher

MAX_SITEMAP_BYTES = 50 * 2**20
"""The protocol's own limit."""
MAX_SITEMAPS = 200


def is_sitemap(body: bytes) -> bool:
    return body.startswith(b"\x1f\x8b") or b"<urlset" in body[:2000] or b"<sitemapindex" in body[:2000]


def read(fetcher: Fetcher, sitemaps: Iterable[str]) -> tuple[list[str], list[str]]:
    """Page URLs from these sitemaps and those that they name, and what went wrong with any of them."""
    queue = list(dict.fromkeys(sitemaps))
    pages: list[str] = []
    faults: list[str] = []
    for count, url in enumerate(queue):
        if count == MAX_SITEMAPS:
            return pages, [*faults, f"more than the limit of {MAX_SITEMAPS} sitemaps"]
        try:
            root = _load(fetcher, url)
        except (PageError, ElementTree.ParseError, zlib.error) as error:
            faults.append(f"cannot read the sitemap {url}: {error}")
            continue
        pages += _locations(root, "url")
        queue += sorted(set(_locations(root, "sitemap")) - set(queue))
    return pages, faults


def _load(fetcher: Fetcher, url: str) -> ElementTree.Element:
    _, reply = fetcher.follow(url, MAX_SITEMAP_BYTES)
    if reply.status != 200:
        raise PageError(f"HTTP {reply.status}")
    if not is_sitemap(body := reply.body):
        raise PageError("it is not a sitemap")
    if body.startswith(b"\x1f\x8b"):
        body = zlib.decompressobj(wbits=31).decompress(body, MAX_SITEMAP_BYTES)
    return ElementTree.fromstring(body.strip())


def _locations(root: ElementTree.Element, kind: str) -> list[str]:
    return [element.text.strip() for element in root.iterfind(f"{{*}}{kind}/{{*}}loc") if element.text]
