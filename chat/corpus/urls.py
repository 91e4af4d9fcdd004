"""One spelling for each address, so that one URL is one page."""

import functools
import posixpath
import re
from urllib.parse import quote, unquote, unquote_to_bytes, urlsplit

from chat.corpus.errors import SourceError

MAX_URL = 2000
"""Browsers and Postgres's indexes both stop not far beyond this."""
_SAFE = "+,=@:&$!;"


def is_web(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


@functools.lru_cache(maxsize=20_000)  # Every page of a site repeats its menu.
def normal(url: str) -> str:
    """Raises `ValueError`. Brackets are escaped too, as they would end a Markdown link."""
    parts = urlsplit(url.strip())
    port = "" if parts.port in (None, {"http": 80, "https": 443}.get(parts.scheme)) else f":{parts.port}"
    host = parts.hostname or ""
    segments = (quote(unquote_to_bytes(segment), _SAFE) for segment in parts.path.split("/"))
    path = re.sub(r"(?<=/)index\.html?\Z", "", "/".join(segments)) or "/"
    query = quote(parts.query, _SAFE + "%/")
    return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{port}{path}{'?' * bool(query)}{query}"


def quoted(path: str) -> str:
    return quote(path, _SAFE + "/")


def clean_path(path: str) -> str:
    """With one leading slash, and no empty or dot segments."""
    cleaned = posixpath.normpath("/" + path.lstrip("/"))
    return cleaned.rstrip("/") + "/" if path.endswith("/") else cleaned


def join(base: str, path: str) -> str:
    return normal(base.rstrip("/") + quoted(clean_path(path)))


def at_origin(url: str, other: str) -> str:
    """The same path and query, with the other's scheme and host."""
    origin = urlsplit(other)
    return urlsplit(url)._replace(scheme=origin.scheme, netloc=origin.netloc).geturl()


def checked(url: str, what: str) -> str:
    if re.match(r"[^/]*//[^/]*@", url):  # Not repeated, as the message is shown and kept.
        raise SourceError(f"{what} must have no password, unless it is a git URL, which ends in .git")
    try:
        parts = urlsplit(url)
        if is_web(url) and parts.hostname and not re.search(r"[\s<>]", parts.netloc):
            return normal(url)
    except ValueError as error:
        raise SourceError(f"{what} {url!r} is not a valid URL: {error}") from None
    raise SourceError(f"{what} must look like https://example.com/docs, not {url!r}")


def fragment(anchor: str) -> str:
    """An id as it can stand in a link. Letters of any script are left readable."""
    return re.sub(r"[^\w.:~=-]", lambda character: quote(character[0], safe=""), anchor)


def path_of(url: str) -> str:
    return unquote(urlsplit(url).path)


def host_of(url: str) -> str:
    """A site is its host and port, with or without `www` and TLS."""
    return re.split("[/?#]", url.partition("://")[2], maxsplit=1)[0].lower().removeprefix("www.")


def site_path(url: str) -> str:
    return host_of(url) + path_of(url)
