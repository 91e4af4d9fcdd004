"""A published site on the web, asked politely and within a budget."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from chat.corpus import urls
from chat.corpus.ingest.citations.published import Shown, SpentError
from chat.corpus.ingest.readers import sitemaps
from chat.corpus.ingest.readers.entries import MAX_PAGE_BYTES, Kind, PageError
from chat.corpus.ingest.readers.fetching import Fetcher, Reply

MAX_REQUESTS = 300
"""In one check, and one at a time."""


class Live(Fetcher):
    version = ""

    def __init__(self, home: str, deadline: float, *, guarded: bool) -> None:
        super().__init__(home, guarded=guarded)
        self.name, self.deadline, self.requests = home, deadline, 0

    @contextmanager
    def connected(self) -> Iterator[None]:
        with self.client:
            self.read_robots(self.name)
            yield

    def get(
        self, url: str, headers: dict[str, str], limit: int = MAX_PAGE_BYTES, only_html: bool = True
    ) -> Reply:
        self.requests += 1
        if self.requests > MAX_REQUESTS or time.monotonic() > self.deadline:
            raise SpentError("it ran out of time or requests")
        return super().get(url, headers, limit, only_html)

    def open(self, url: str) -> Shown | None:
        _, reply = self.follow(url, only_html=True)
        if reply.status == 200:
            return Shown(reply.text if reply.is_html else None)
        if reply.kind is Kind.ABSENT:
            return None
        raise PageError(f"HTTP {reply.status}")

    def listed(self) -> list[str]:
        found = filter(self.is_on_site, sitemaps.discover(self, self.name))
        return [urls.normal(urls.at_origin(url, self.name)) for url in found]
