"""Documents other than HTML, from their bytes. A format's library is imported when a file of it is met."""

import dataclasses
import importlib
import io
import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from chat.corpus import urls
from chat.corpus.documents import Document
from chat.corpus.ingest.readers import pages
from chat.corpus.ingest.readers.anchors import AnchorRule
from chat.corpus.ingest.readers.entries import MAX_PAGE_BYTES, Found, PageError
from chat.corpus.ingest.readers.formats.parts import Part, Place

MARKDOWN = (".md", ".markdown", ".mdx")
SOURCES = (*MARKDOWN, ".rst", ".ipynb")
"""What HTML is made from. A site may publish these beside it."""
DATA = (".json", ".yaml", ".yml")
"""Read only if they describe an API."""
_FORMATS = {
    **dict.fromkeys(MARKDOWN, ("plain_markdown", MAX_PAGE_BYTES)),
    **dict.fromkeys(DATA, ("openapi", 15_000_000)),
    ".rst": ("restructured", 2_000_000),  # docutils is a hundred times slower than the Markdown parser.
    ".pdf": ("pdf", 50_000_000),  # Pictures make these large, and their text is held to the usual limit.
    ".ipynb": ("notebook", 50_000_000),
}
SUFFIXES = tuple(_FORMATS)
_API_VERSION = re.compile(rb"""\b(?:openapi|swagger)["']?\W{0,4}:\W{0,8}[23]""")


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def suffix_served(url: str, content_type: str) -> str:
    """That of the format that a server's reply is in, or nothing if it is in none of them."""
    suffix = ".pdf" if "application/pdf" in content_type else suffix_of(urls.path_of(url))
    return suffix if suffix in _FORMATS and "html" not in content_type else ""


def limit(suffix: str) -> int:
    """In bytes."""
    return _FORMATS[suffix][1] if suffix in _FORMATS else MAX_PAGE_BYTES


def describes_an_api(path: Path) -> bool:
    """Told before the file is read whole, so that a large file of other data is not an error."""
    with path.open("rb") if path.is_file() else io.BytesIO() as file:
        return _names_a_version(file.read(limit(".json")))


def _names_a_version(content: bytes) -> bool:
    """Loosely, so that a description with a slip or in UTF-16 gets an error, and does not pass for data."""
    return bool(_API_VERSION.search(content.replace(b"\0", b"")))


def pages_in(content: bytes, suffix: str, location: str, url: str, place: Place | None = None) -> list[Found]:
    """The pages of a file that is published as it is. Empty for data. Raises any of `PAGE_FAULTS`."""
    address = pages.Address(location, url, PurePosixPath(urls.path_of(url)).stem, urls.site_path(url))
    found, digest = [], pages.fingerprint(content)
    for part in parts_of(content, suffix, place):
        pages.check_public(part.fields)
        pages.check_due(part.fields, date := part.fields.date("date"))
        found.append(page(part, digest, address, date, AnchorRule()))
    return found


def parts_of(content: bytes, suffix: str, place: Place | None) -> Sequence[Part]:
    if suffix in DATA and not _names_a_version(content):
        return []
    is_myst = suffix in MARKDOWN and place and place.project
    module = importlib.import_module(f"{__name__}.{'myst' if is_myst else _FORMATS[suffix][0]}")
    parts: Sequence[Part] = module.parts(content, place)
    return parts


def page(
    part: Part, digest: str, address: pages.Address, date: datetime | None, anchors: AnchorRule
) -> Found:
    """`digest` stands for the file's bytes."""
    if part.operation:  # A query makes a URL of its own that still opens the file.
        address = dataclasses.replace(
            address,
            location=f"{address.location}#{part.operation}",
            url=f"{address.url}{'&' if '?' in address.url else '?'}operation={quote(part.operation)}",
            slug=part.operation,
            identity=f"{address.identity}/{part.operation}",
        )
    fingerprint = pages.fingerprint(digest.encode(), address, date, part.context, anchors.style)

    def read() -> Document:
        body = part.read()
        if sum(len(block.text) for block in body.blocks) > MAX_PAGE_BYTES:
            raise PageError(f"has more text than the limit of {MAX_PAGE_BYTES:,} characters")
        if body.unread and not body.blocks:
            raise PageError("; ".join(body.unread))
        pages.check_public(fields := body.fields.over(part.fields))
        found.unread[:] = body.unread
        return pages.document(address, fields, date, anchors.apply(body.blocks), fingerprint)

    found = Found(address.location, address.url, fingerprint, read)
    return found
