"""Polite, bounded requests to one site."""

import time
from dataclasses import dataclass
from urllib.parse import urljoin

import httpx
from protego import Protego
from w3lib.encoding import html_to_unicode
from w3lib.html import get_meta_refresh

from chat.corpus import urls
from chat.corpus.ingest.guarded import Transport
from chat.corpus.ingest.readers import formats
from chat.corpus.ingest.readers.entries import MAX_PAGE_BYTES, Kind, PageError

AGENT = "AskAI"
TIMEOUT_SECONDS = 20
MAX_REDIRECTS = 5
MAX_DELAY_SECONDS = 10
"""The longest `Crawl-delay`, `Retry-After` or refresh that is waited out."""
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
    redirect: str
    """Where a browser would go on to, by a `Location` header or a refresh."""

    @property
    def kind(self) -> Kind:
        """What a status other than 200 says of the page. A firewall's "not now" says nothing of it."""
        is_passing = self.status == 403 and ("Retry-After" in self.headers or "cf-mitigated" in self.headers)
        return Kind.ERROR if is_passing else _KINDS.get(self.status, Kind.ERROR)

    @property
    def is_html(self) -> bool:
        return _is_html(self.headers)

    @property
    def text(self) -> str:
        return html_to_unicode(self.headers.get("Content-Type"), self.body)[1]


class Fetcher:
    def __init__(self, start: str, *, guarded: bool) -> None:
        self.host = urls.host_of(start)
        transport = Transport() if guarded else None
        self.client = httpx.Client(
            headers={"User-Agent": AGENT}, timeout=TIMEOUT_SECONDS, transport=transport
        )
        self.robots, self.delay = Protego.parse(""), 0.0

    def read_robots(self, start: str) -> None:
        """A site whose rules are out of reach may not be crawled; one that has none may."""
        url = urljoin(start, "/robots.txt")
        for _ in range(MAX_REDIRECTS + 1):  # To any host, and past these it has none, as in RFC 9309.
            reply = self.get(url, {}, only_html=False)
            if not urls.is_web(reply.redirect) or reply.status == 200:
                break
            url = reply.redirect
        if reply.status >= 500 or reply.status == 429:
            raise PageError(f"{url} answered HTTP {reply.status}")
        if reply.status == 200:
            self.robots = Protego.parse(reply.body.decode("utf-8-sig", "replace"))
            self.delay = min(self.robots.crawl_delay(AGENT) or 0, MAX_DELAY_SECONDS)

    def is_on_site(self, url: str) -> bool:
        return urls.is_web(url) and urls.host_of(url) == self.host and len(url) <= urls.MAX_URL

    def allows(self, url: str) -> bool:
        return bool(self.robots.can_fetch(url, AGENT))

    def follow(self, url: str, limit: int = MAX_PAGE_BYTES, only_html: bool = False) -> tuple[str, Reply]:
        """Get a file, through redirects that stay on the site."""
        for _ in range(MAX_REDIRECTS + 1):
            if not self.is_on_site(url):
                raise PageError(f"it leads off the site, to {url}")
            if not self.allows(url):
                raise PageError(f"robots.txt forbids {url}")
            if not (reply := self.get(url, {}, limit, only_html)).redirect:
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
                suffix = formats.suffix_served(url, response.headers.get("Content-Type", ""))
                is_wanted = not only_html or _is_html(response.headers) or suffix
                body = _body(response, max(limit, formats.limit(suffix))) if is_wanted else b""
            target = _target(response, body, url)
            redirect = target and urljoin(url, target).partition("#")[0]
            return Reply(response.status_code, response.headers, body, redirect)
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise PageError(f"{type(error).__name__}: {error}") from None


def _is_html(headers: httpx.Headers) -> bool:
    return "html" in headers.get("Content-Type", "")


def _target(response: httpx.Response, body: bytes, url: str) -> str:
    if response.has_redirect_location:
        return response.headers["Location"]
    if response.status_code != 200 or not _is_html(response.headers):
        return ""
    # A page that moves on by script often has the same move as a refresh in `noscript`.
    seconds, target = get_meta_refresh(body, url, ignore_tags=("script",))
    is_prompt = seconds is not None and seconds <= MAX_DELAY_SECONDS
    return target if is_prompt and target and urls.normal(target) != urls.normal(url) else ""


def _body(response: httpx.Response, limit: int) -> bytes:
    body, deadline = bytearray(), time.monotonic() + TIMEOUT_SECONDS
    for piece in response.iter_bytes():
        body += piece
        if len(body) > limit:
            raise PageError(f"larger than the limit of {limit:,} bytes")
        if time.monotonic() > deadline:
            raise PageError(f"still arriving after {TIMEOUT_SECONDS} s")
    return bytes(body)
