"""A live site: the pages of a sitemap, or all that can be reached at or below a URL."""

import collections
import contextlib
import json
import re
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote, urljoin, urlsplit

from chat.corpus.documents import Document
from chat.corpus.reading import pages, sitemaps, urls
from chat.corpus.reading.entries import (
    PAGE_FAULTS,
    Entry,
    Found,
    Gap,
    Kind,
    Omitted,
    Options,
    PageError,
    SourceError,
    omitted,
)
from chat.corpus.reading.fetching import Fetcher, Reply
from chat.corpus.reading.web_page import WebPage

MAX_REQUESTS = 20_000
MAX_DEPTH = 200
"""Links or redirects from a known page: more than a blog has pages of archives, and an end to a calendar."""
MAX_SECONDS = 3600
MAX_FAILURES_IN_A_ROW = 20
AT_ONCE = 4

_NOT_A_PAGE = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|pdf|zip|gz|mp[34]|webm|css|xml|rss|atom|txt|woff2?|md|ipynb)\Z",
    re.IGNORECASE,
)


class Crawl:
    name = "a live site"

    def __init__(self, start: str, options: Options, known: Mapping[str, str]) -> None:
        """`known` has each URL that the last sync met, with its fingerprint if that may spare a download."""
        self.start, self.options, self.known = start, options, known
        self.fetcher = Fetcher(start)
        self.scope, self.follows_links = "/", False
        self.queue: collections.deque[tuple[str, int]] = collections.deque()
        self.seen: set[str] = set()
        self.said: set[str] = set()

    def entries(self) -> Iterator[Entry]:
        with self.fetcher.client, ThreadPoolExecutor(AT_ONCE) as pool:
            try:
                yield from map(Gap, self._seed())
            except PageError as error:
                raise SourceError(f"cannot read {self.start}: {error}") from None
            yield from self._run(pool)

    def _seed(self) -> list[str]:
        self.fetcher.read_robots(self.start)
        url, reply = self.fetcher.follow(self.start, sitemaps.MAX_SITEMAP_BYTES)
        if reply.status != 200:
            raise PageError(f"HTTP {reply.status}")
        self.origin = urljoin(url, "/").rstrip("/")
        if sitemaps.is_sitemap(reply.body) or self.start.endswith((".xml", ".gz")):
            listed, faults = sitemaps.read(self.fetcher, [url])
            if listed and not any(map(self.fetcher.is_on_site, listed)):
                raise PageError(f"its pages are on another site, such as {listed[0]}")
        else:
            path = urlsplit(urls.normal(self.start)).path
            self.scope, self.follows_links = re.sub(r"[^/]*\.html?\Z", "", path).rstrip("/") + "/", True
            # Here a sitemap only adds to what links lead to, and many sites have none.
            usual = [f"{self.origin}{folder}sitemap.xml" for folder in (self.scope, "/")]
            listed, _ = sitemaps.read(self.fetcher, [*self.fetcher.robots.sitemaps, *usual])
            # Known pages are asked for by name, since an unchanged page does not repeat its links.
            listed, faults = [url, *listed, *self.known], []
        for page in listed:
            self._add(page, 0)
        return faults

    def _add(self, url: str, depth: int) -> None:
        with contextlib.suppress(ValueError):  # What is no URL leads to no page.
            if self.fetcher.is_on_site(url := urls.normal(url)):
                parts = urlsplit(url)
                url = self.origin + parts.path + "?" * bool(parts.query) + parts.query
                is_wanted = f"{parts.path}/".startswith(self.scope) and not _NOT_A_PAGE.search(parts.path)
                if is_wanted and url not in self.seen and not self.options.excludes(self._path(url)):
                    self.seen.add(url)
                    self.queue.append((url, depth))

    def _path(self, url: str) -> str:
        return unquote(urlsplit(url).path)

    def _run(self, pool: ThreadPoolExecutor) -> Iterator[Entry]:
        requests, failures, deadline = 0, 0, time.monotonic() + MAX_SECONDS
        while self.queue:
            if failures >= MAX_FAILURES_IN_A_ROW:
                yield Gap(f"stopped after {failures} failures in a row")
                return
            if requests >= MAX_REQUESTS or time.monotonic() > deadline or self.queue[0][1] > MAX_DEPTH:
                yield Gap(
                    f"stopped at a limit: {MAX_REQUESTS:,} URLs, {MAX_DEPTH} links deep or {MAX_SECONDS // 60} minutes"
                )
                return
            size = min(len(self.queue), 1 if self.fetcher.delay else AT_ONCE * 4, MAX_REQUESTS - requests)
            batch = [self.queue.popleft() for _ in range(size)]
            requests += size
            for (_, depth), (entry, links) in zip(
                batch, pool.map(self._visit, (url for url, _ in batch)), strict=True
            ):
                failures = failures + 1 if isinstance(entry, Omitted) and entry.is_error else 0
                for link in links:
                    self._add(link, depth + 1)
                yield entry

    def _visit(self, url: str) -> tuple[Entry, list[str]]:
        if not self.fetcher.allows(url):
            return Omitted(url, "forbidden by robots.txt"), []
        try:
            reply = self.fetcher.get(url, self._conditions(url))
            if (
                reply.redirect
                and self.fetcher.is_on_site(reply.redirect)
                and urls.normal(reply.redirect) == url
            ):
                reply = self.fetcher.follow(reply.redirect)[1]  # To another spelling, such as index.html.
            return self._page(url, reply) if reply.status == 200 and reply.body else self._no_page(url, reply)
        except PAGE_FAULTS as fault:
            return omitted(url, fault), []

    def _conditions(self, url: str) -> dict[str, str]:
        stored = json.loads(self.known.get(url) or "{}")
        return (
            dict(stored["conditions"])
            if stored.get("reader") == pages.fingerprint(b"") and self._is_included(url)
            else {}
        )

    def _is_included(self, url: str) -> bool:
        return self.options.admits(self._path(url))

    def _no_page(self, url: str, reply: Reply) -> tuple[Entry, list[str]]:
        if reply.status == 304 and self._conditions(url):
            return Found(url, url, self.known[url], _never), []
        if reply.redirect:
            return Omitted(url, f"redirects to {reply.redirect}", Kind.ABSENT), [reply.redirect]
        if reply.status == 200 and "html" not in reply.headers.get("Content-Type", ""):
            return Omitted(url, "not HTML", Kind.ABSENT), []
        if reply.status == 401:
            return Omitted(url, "needs a login"), []
        kind = Kind.ABSENT if reply.status in (404, 410) else Kind.ERROR
        return Omitted(url, "an empty reply" if reply.status == 200 else f"HTTP {reply.status}", kind), []

    def _page(self, url: str, reply: Reply) -> tuple[Entry, list[str]]:
        page = WebPage(reply.text, url, reply.headers.get("X-Robots-Tag", ""))
        # Sorting, filtering and searching make endless copies of a page, all by way of a query.
        links = (
            [link for link in page.links() if "?" not in link]
            if self.follows_links and "nofollow" not in page.robots
            else []
        )
        if not self._is_included(url):
            return Omitted(url, "not included"), links
        canonical = page.canonical()
        if (
            self.fetcher.is_on_site(canonical)
            and urlsplit(canonical).path != "/"
            and _same(canonical) != _same(url)
        ):
            return Omitted(url, f"a copy of {canonical}"), [*links, canonical]
        asked = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
        conditions = {
            ask: reply.headers[name] for ask, name in asked.items() if reply.headers.get(name, "é").isascii()
        }
        mark = json.dumps(
            {
                "reader": pages.fingerprint(b""),
                "content": pages.fingerprint(reply.body, page.robots),
                "conditions": conditions,
            }
        )
        return Found(url, url, mark, lambda: page.document(url, mark, self.said)), links


def _same(url: str) -> str:
    """What the usual spellings of one page's URL have in common."""
    return urls.site_path(url).rstrip("/").removesuffix(".html") + urlsplit(url).query


def _never() -> Document:
    raise PageError("unchanged, but no longer in the index")
