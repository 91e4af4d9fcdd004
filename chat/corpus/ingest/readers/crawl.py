"""A live site: the pages of a sitemap, or all that can be reached at or below a URL."""

import contextlib
import re
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urljoin, urlsplit

from chat.corpus import urls
from chat.corpus.errors import ClosedError, SourceError
from chat.corpus.ingest.readers import left_out, sitemaps
from chat.corpus.ingest.readers.entries import Entry, Gap, Kind, Omitted, Options, PageError
from chat.corpus.ingest.readers.fetching import Fetcher
from chat.corpus.ingest.readers.masthead import Masthead
from chat.corpus.ingest.readers.visits import Visit, Visitor
from chat.corpus.ingest.readers.web_page import WebPage

MAX_URLS = 20_000
MAX_DEPTH = 200
"""Links or redirects from a known page: more than a blog has pages of archives, and an end to a calendar."""
MAX_MINUTES = 60
MAX_FAILURES_IN_A_ROW = 20
AT_ONCE = 4


class Crawl:
    name = "a live site"

    def __init__(self, start: str, options: Options, known: Mapping[str, str]) -> None:
        """`known` has each URL that the last sync met, with its fingerprint if that may spare a download."""
        self.start, self.options, self.known = start, options, known
        self.fetcher = Fetcher(start, guarded=options.guarded)
        self.origin, self.scope, self.follows_links = "", "/", False
        self.queue: deque[str] = deque()
        self.depths: dict[str, int] = {}
        self.first_with: dict[str, str] = {}
        """The URL at which each content was first served."""
        self.said: set[str] = set()
        self.unread: dict[str, str] = {}
        """Why each linked file is not fetched."""
        self.failures = 0
        self.stated: Masthead | None = None

    def masthead(self) -> Masthead | None:
        return self.stated

    def left_out(self) -> Iterable[Omitted]:
        return (Omitted(url, reason, Kind.UNREAD) for url, reason in self.unread.items())

    def entries(self) -> Iterator[Entry]:
        with self.fetcher.client, ThreadPoolExecutor(AT_ONCE) as pool:
            try:
                yield from self._seed()
            except PageError as error:
                raise SourceError(f"cannot read {self.start}: {error}") from None
            visitor = Visitor(self.fetcher, self.options, self.follows_links, self.said, self.scope)
            deadline = time.monotonic() + MAX_MINUTES * 60
            while self.queue:
                if limit := self._limit_reached(deadline):
                    yield Gap(f"stopped at the limit of {limit}")
                    return
                size = min(len(self.queue), 1 if self.fetcher.delay else AT_ONCE * 4)
                batch = [self.queue.popleft() for _ in range(size)]
                for visit in pool.map(visitor.visit, batch, [self.known.get(u, "") for u in batch]):
                    yield from (self._take(visit), *visit.more)

    def _seed(self) -> Iterator[Gap]:
        self.fetcher.read_robots(self.start)
        if not self.fetcher.allows(self.start):
            raise ClosedError(f"cannot read {self.start}: robots.txt forbids it")
        url, reply = self.fetcher.follow(self.start, sitemaps.MAX_SITEMAP_BYTES)
        if reply.status != 200:
            failure = SourceError if reply.kind is Kind.ERROR else ClosedError
            raise failure(f"cannot read {self.start}: HTTP {reply.status}")
        self.origin = urljoin(url, "/").rstrip("/")
        if sitemaps.is_sitemap(reply.body) or self.start.endswith((".xml", ".gz")):
            listed, faults = sitemaps.read(self.fetcher, [url])
            if listed and not any(map(self.fetcher.is_on_site, listed)):
                raise PageError(f"its pages are on another site, such as {listed[0]}")
            yield from map(Gap, faults)
            self.stated = self._masthead_at(urljoin(url, "."))
        else:
            self.scope = _folder(self.start if _folder(url).startswith(_folder(self.start)) else url)
            self.follows_links = True
            first = WebPage(reply.text, url)
            self.said, self.stated = set(first.about().values()), first.masthead()
            # Known pages are asked for by name, since an unchanged page does not repeat its links.
            listed = [url, *self.known, *sitemaps.discover(self.fetcher, self.origin + self.scope)]
        for page in listed:
            self._add(page, 0)

    def _masthead_at(self, home: str) -> Masthead | None:
        """A sitemap need not list the home page beside it, and can be synced without it."""
        with contextlib.suppress(PageError):
            url, reply = self.fetcher.follow(home)
            if reply.status == 200:
                return WebPage(reply.text, url).masthead()
        return None

    def _add(self, url: str, depth: int) -> None:
        if url in self.depths or not self.fetcher.is_on_site(url):
            return
        with contextlib.suppress(ValueError):  # What is no URL leads to no page.
            url = urls.at_origin(urls.normal(url), self.origin)
            if url in self.depths or self.options.excludes(urls.path_of(url)):
                return
            is_below = f"{urlsplit(url).path}/".startswith(self.scope)
            if reason := left_out.against_link(url, self.options, self.depths, is_below=is_below):
                self.unread[url] = reason
            elif is_below:
                self.depths[url] = depth
                self.queue.append(url)

    def _take(self, visit: Visit) -> Entry:
        url = visit.entry.location
        has_failed = isinstance(visit.entry, Omitted) and visit.entry.kind is Kind.ERROR
        self.failures = self.failures + 1 if has_failed else 0
        if visit.content and (first := self.first_with.setdefault(visit.content, url)) != url:
            return Omitted(url, f"the same as {first}", Kind.ABSENT)
        for link in visit.links:
            self._add(link, self.depths[url] + 1)
        return visit.entry

    def _limit_reached(self, deadline: float) -> str:
        limits = {
            f"{MAX_FAILURES_IN_A_ROW} failures in a row": self.failures >= MAX_FAILURES_IN_A_ROW,
            f"{MAX_URLS:,} URLs": len(self.depths) - len(self.queue) >= MAX_URLS,
            f"{MAX_DEPTH} links from a known page": self.depths[self.queue[0]] > MAX_DEPTH,
            f"{MAX_MINUTES} minutes": time.monotonic() > deadline,
        }
        return next((limit for limit, is_reached in limits.items() if is_reached), "")


def _folder(url: str) -> str:
    return re.sub(r"[^/]*\.html?\Z", "", urlsplit(urls.normal(url)).path).rstrip("/") + "/"
