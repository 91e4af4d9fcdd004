"""What one URL of a live site turns out to be."""

from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

import msgspec

from chat.corpus import urls
from chat.corpus.documents import Document
from chat.corpus.ingest.readers import formats, left_out, pages, visibility
from chat.corpus.ingest.readers.entries import PAGE_FAULTS, Found, Kind, Omitted, Options, PageError, omitted
from chat.corpus.ingest.readers.fetching import Fetcher, Reply
from chat.corpus.ingest.readers.web_page import WebPage

_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class Mark(msgspec.Struct, frozen=True):
    """A fetched page's fingerprint."""

    reader: str = ""
    content: str = ""
    conditions: dict[str, str] = {}
    """The headers that ask for the page only if it has changed."""


@dataclass(frozen=True, slots=True)
class Visit:
    entry: Found | Omitted
    links: list[str] = field(default_factory=list)
    content: str = ""
    """A hash of what was served, if it is a page to index."""
    more: list[Found] = field(default_factory=list)
    """The other pages of a file that has several."""


@dataclass(frozen=True, slots=True)
class Visitor:
    fetcher: Fetcher
    options: Options
    follows_links: bool
    said_before: set[str]
    scope: str
    """The path that the crawl stays below."""

    def visit(self, url: str, fingerprint: str) -> Visit:
        if not self.fetcher.allows(url):
            return Visit(Omitted(url, "forbidden by robots.txt"))
        last = msgspec.json.decode(fingerprint or "{}", type=Mark)
        conditions = last.conditions if last.reader == pages.fingerprint(b"") else {}
        try:
            reply = self.fetcher.get(url, conditions)
            if self.fetcher.is_on_site(reply.redirect) and urls.normal(reply.redirect) == url:
                _, reply = self.fetcher.follow(reply.redirect)  # To another spelling, such as index.html.
            if reply.status == 304 and "no" in reply.headers.get("X-Robots-Tag", "").lower():
                reply = self.fetcher.get(url, {})  # A server can add `noindex` to an unchanged file.
            if reply.status == 304 and conditions:
                return Visit(Found(url, url, fingerprint, _not_downloaded), content=last.content)
            is_page = reply.status == 200 and reply.body and not reply.redirect
            if is_page and (suffix := formats.suffix_served(url, reply.headers.get("Content-Type", ""))):
                return self._document(url, reply, suffix)
            return self._page(url, reply) if is_page else _no_page(url, reply)
        except PAGE_FAULTS as fault:
            return Visit(omitted(url, fault))

    def _page(self, url: str, reply: Reply) -> Visit:
        page = WebPage(reply.text, url, reply.headers.get("X-Robots-Tag", ""))
        links = page.links() if self.follows_links and "nofollow" not in page.robots else ()
        # Sorting, filtering and searching make endless copies of a page, all by way of a query.
        onward = [link for link in links if "?" not in link]
        if not self.options.admits(urls.path_of(url)):
            return Visit(Omitted(url, "not included"), onward)
        if self._is_copy(url, canonical := page.canonical()):
            return Visit(Omitted(url, f"a copy of {canonical}"), [*onward, canonical])
        mark = Mark(pages.fingerprint(b""), pages.fingerprint(reply.body, page.robots), _conditions(reply))
        fingerprint = msgspec.json.encode(mark).decode()
        found = Found(url, url, fingerprint, lambda: page.document(url, fingerprint, self.said_before))
        return Visit(found, onward, mark.content)

    def _document(self, url: str, reply: Reply, suffix: str) -> Visit:
        if not self.options.admits(urls.path_of(url)):
            return Visit(Omitted(url, "not included"))
        visibility.check("robots", reply.headers.get("X-Robots-Tag", ""))
        if not (found := formats.pages_in(reply.body, suffix, url, url)):
            return Visit(Omitted(url, left_out.OTHER, Kind.UNREAD))
        # An API's description is downloaded each time, since only it can list its pages.
        conditions = {} if suffix in formats.DATA else _conditions(reply)
        first, *more = (_marked(page, conditions) for page in found)
        return Visit(first, more=more)

    def _is_copy(self, url: str, original: str) -> bool:
        """Not if the page that it names is beyond the crawl, does not exist, or leads back to this one.

        Nor if that is the home page, which some themes name as every page's original.
        """
        if not self.fetcher.is_on_site(original) or _plain(original) in (_plain(url), ("", "")):
            return False
        if not f"{urlsplit(original).path}/".startswith(self.scope):
            return False
        if self.options.excludes(urls.path_of(original)) or not self.fetcher.allows(original):
            return True
        try:
            # The crawl keeps to the origin that answered, however a link spells it.
            found_at, reply = self.fetcher.follow(urls.at_origin(original, url))
        except PageError:
            return False
        if reply.status != 200:
            return reply.kind in (Kind.REFUSED, Kind.DOUBTFUL)  # A copy is withdrawn with its original.
        return _plain(url) not in (_plain(found_at), _plain(WebPage(reply.text, found_at).canonical()))


def _conditions(reply: Reply) -> dict[str, str]:
    given = {ask: reply.headers[name] for name, ask in _VALIDATORS.items() if name in reply.headers}
    return {ask: value for ask, value in given.items() if value.isascii()}


def _marked(page: Found, conditions: dict[str, str]) -> Found:
    mark = msgspec.json.encode(Mark(pages.fingerprint(b""), page.fingerprint, conditions)).decode()
    return replace(page, fingerprint=mark, read=lambda: replace(page.read(), fingerprint=mark))


def _plain(url: str) -> tuple[str, str]:
    return urls.path_of(url).rstrip("/").removesuffix(".html"), urlsplit(url).query


def _no_page(url: str, reply: Reply) -> Visit:
    if reply.redirect:
        return Visit(Omitted(url, f"redirects to {reply.redirect}", Kind.ABSENT), [reply.redirect])
    if reply.status != 200:
        return Visit(Omitted(url, f"HTTP {reply.status}", reply.kind))
    if reply.is_html:
        return Visit(Omitted(url, "an empty reply", Kind.ERROR))
    return Visit(Omitted(url, "not HTML", Kind.ABSENT))


def _not_downloaded() -> Document:
    raise PageError("unchanged on the site, but no longer in the index")
