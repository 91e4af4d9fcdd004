"""Which indexed page is at the address that a browser shows."""

import ipaddress
import re
from urllib.parse import urlsplit

from django.conf import settings

from chat.corpus import urls
from chat.corpus.models import PAGE_COLUMNS, Page
from chat.corpus.queries import PageRef
from chat.runtime import db

_AT_PATHS = f"SELECT g.path, {PAGE_COLUMNS} FROM pages g WHERE g.path = ANY(%s) ORDER BY g.url"
_LOCAL_NAME = re.compile(r"(?:.*\.)?localhost|.*\.(?:local|test)")
_MAX_PARAMETERS = 10


async def page_at(address: str) -> PageRef | None:
    """None for anything else, even for what is no address: a question is never refused for its page."""
    try:
        url = _absolute(address)
    except ValueError:
        return None
    parts = urlsplit(url)
    paths = [path + query for query in _queries(parts.query) for path in _spellings(parts.path)]
    rows = sorted(await db.fetch(_AT_PATHS, [paths]), key=lambda row: paths.index(row[0]))
    page = _on_this_site(url, [PageRef(*columns) for _, *columns in rows])
    if page and parts.query and "?" not in page.url and await _has_pages_by_query(page):
        return None  # `/?p=404` is not the home page.
    return page


def _absolute(address: str) -> str:
    """A path alone is taken for a preview's. Raises `ValueError`."""
    address = address.strip()
    url = f"http://localhost{address}" if address.startswith("/") else address
    if not urls.is_web(url) or len(url.partition("#")[0]) > urls.MAX_URL:
        raise ValueError("not the address of a page")
    # A router that keeps its path in the fragment shows another page than the one before the `#`.
    return urls.normal(re.sub(r"/?#!?/", "/", url, count=1))


def _spellings(path: str) -> list[str]:
    """Hosts serve one file as `/a`, `/a/` and `/a.html`."""
    stem = path.removesuffix("/").removesuffix(".html")
    return [path, f"{stem}/", stem, f"{stem}.html"]


def _queries(query: str) -> list[str]:
    """The query, and what it may have been before trackers added to it. The fullest come first."""
    parameters = query.split("&")[:_MAX_PARAMETERS] if query else []
    openings = ["&".join(parameters[:count]) for count in range(len(parameters), 1, -1)]
    return [*(f"?{kept}" for kept in openings + parameters), ""]


def _on_this_site(url: str, pages: list[PageRef]) -> PageRef | None:
    """A preview stands for whichever site has the path, unless several have."""
    own = [page for page in pages if urls.host_of(page.url) == urls.host_of(url)]
    if not own and _is_preview(url) and len({urls.host_of(page.url) for page in pages}) == 1:
        return pages[0]
    return next(iter(own), None)


def _is_preview(url: str) -> bool:
    """On the owner's machine or network, or at an origin that they have listed."""
    if urls.host_of(url) in map(urls.host_of, settings.ASKAI_ALLOWED_ORIGINS):
        return True
    host = urlsplit(url).hostname or ""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return bool(_LOCAL_NAME.fullmatch(host))


async def _has_pages_by_query(page: PageRef) -> bool:
    return bool(
        await db.select(Page.objects.filter(path__startswith=f"{urlsplit(page.url).path}?")[:1], "pk")
    )
