"""Polite, bounded requests to one site."""

import time
from dataclasses import dataclass
from urllib.parse import urljoin

import httpx
from protego import Protego

from chat.corpus import urls
from chat.corpus.ingest.readers.entries import MAX_PAGE_BYTES, Kind, PageError

AGENT = "AskAI"
TIMEOUT_SECONDS = 20
MAX_REDIRECTS = 5
MAX_DELAY_SECONDS = 10
"""The longest `Crawl-delay` or `Retry-After` that is waited out."""
_KINDS = {
    **dict.fromkeys((401, 402, 403), Kind.REFUSED),
    **dict.fromkeys((404, 410), Kind.ABSENT),
    451: Kind.DOUBTFUL,
}


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes
    charset: str | None
    redirect: str

    @property
    def kind(self) -> Kind:
        """What a status other than 200 says of the page. A firewall's "not now" says nothing of it."""
        is_passing = self.status == 403 and ("Retry-After" in self.headers or "cf-mitigated" in self.headers)
        return Kind.ERROR if is_passing else _KINDS.get(self.status, Kind.ERROR)

    @property
    def text(self) -> str | bytes:
        """Left as bytes, for the page itself to name its encoding, unless the server has."""
        try:
            return self.body.decode(self.charset, "replace") if self.charset else self.body
        except LookupError:
            raise PageError(f"unknown encoding {self.charset}") from None


class Fetcher:
    def __init__(self, start: str) -> None:
        self.host = urls.host_of(start)
        self.client = httpx.Client(headers={"User-Agent": AGENT}, timeout=TIMEOUT_SECONDS)
        self.robots, self.delay = Protego.parse(""), 0.0

    def read_robots(self, start: str) -> None:
        """A site whose rules are out of reach may not be crawled; one that has none may."""
        url, reply = self.follow(urljoin(start, "/robots.txt"))
        if reply.status >= 500 or reply.status == 429:
            raise PageError(f"{url} answered HTTP {reply.status}")
        if reply.status == 200:
            self.robots = Protego.parse(reply.body.decode("utf-8-sig", "replace"))
            self.delay = min(self.robots.crawl_delay(AGENT) or 0, MAX_DELAY_SECONDS)

    def is_on_site(self, url: str) -> bool:
        return urls.is_web(url) and urls.host_of(url) == self.host and len(url) <= urls.MAX_URL

    def allows(self, url: str) -> bool:
        return bool(self.robots.can_fetch(url, AGENT))

    def follow(self, url: str, limit: int = MAX_PAGE_BYTES) -> tuple[str, Reply]:
        """Get a file of any type, through redirects that stay on the site."""
        for _ in range(MAX_REDIRECTS + 1):
            if not self.is_on_site(url):
                raise PageError(f"it leads off the site, to {url}")
            if not self.allows(url):
                raise PageError(f"robots.txt forbids {url}")
            if not (reply := self.get(url, {}, limit, only_html=False)).redirect:
                return url, reply
            url = reply.redirect
        raise PageError(f"more than {MAX_REDIRECTS} redirects")

    def get(
        self, url: str, headers: dict[str, str], limit: int = MAX_PAGE_BYTES, only_html: bool = True
    ) -> Reply:
        """One request, and one more if the server asks for patience. Raises `PageError`."""
        time.sleep(self.delay)
        reply = self._request(url, headers, limit, only_html)
        if reply.status in (429, 503) and (seconds := reply.headers.get("Retry-After", "")).isdecimal():
            time.sleep(min(int(seconds), MAX_DELAY_SECONDS))
            return self._request(url, headers, limit, only_html)
        return reply

    def _request(self, url: str, headers: dict[str, str], limit: int, only_html: bool) -> Reply:
        try:
            with self.client.stream("GET", url, headers=headers) as response:
                is_wanted = not only_html or "html" in response.headers.get("Content-Type", "")
                body = _body(response, limit) if is_wanted else b""
                target = response.headers["Location"] if response.has_redirect_location else ""
            redirect = target and urljoin(url, target).partition("#")[0]
            return Reply(response.status_code, response.headers, body, response.charset_encoding, redirect)
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise PageError(f"{type(error).__name__}: {error}") from None


def _body(response: httpx.Response, limit: int) -> bytes:
    body, deadline = bytearray(), time.monotonic() + TIMEOUT_SECONDS
    for piece in response.iter_bytes():
        body += piece
        if len(body) > limit:
            raise PageError(f"larger than the limit of {limit:,} bytes")
        if time.monotonic() > deadline:
            raise PageError(f"still arriving after {TIMEOUT_SECONDS} s")
    return bytes(body)
