"""What a source has today that the index lacks: drafts, pages left out, and edits that await a sync."""

import copy
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from chat.corpus import urls
from chat.corpus.errors import SourceError
from chat.corpus.ingest import sync
from chat.corpus.ingest.readers import files, front_matter
from chat.corpus.ingest.readers.entries import PAGE_FAULTS, Entry, Found, Gap, Kind, Omitted, Options, omitted
from chat.corpus.ingest.readers.generators.site import name_of
from chat.corpus.models import Page
from chat.corpus.sources import Source

CRAWL_SECONDS = 20
_DATE = re.compile(r"^\d{4}-\d\d-\d\d-")


@dataclass(frozen=True, slots=True)
class Unindexed:
    source: Source
    page: Page
    """Not saved. It has what is known of the page's names."""
    texts: tuple[str, ...] = ()
    left_out: str = ""
    """Why no sync indexes it. Empty if the next one will."""


class TooLargeError(Exception):
    """A live site could not be read to its end in the time allowed."""


def of_source(source: Source) -> Iterator[Unindexed]:
    """Nothing is stored. Raises `SourceError` or `TooLargeError`."""
    stored, is_web = dict(source.pages.values_list("location", "fingerprint")), urls.is_web(source.location)
    options, whole = Options(include=tuple(source.include), exclude=tuple(source.exclude)), copy.copy(source)
    if not is_web:  # What a site's owner has excluded is never fetched.
        whole.include = whole.exclude = []
    deadline = time.monotonic() + CRAWL_SECONDS
    for entry in sync.entries(whole, stored):
        if is_web and time.monotonic() > deadline:
            raise TooLargeError
        if isinstance(entry, Found) and stored.get(entry.location) == entry.fingerprint:
            continue
        excluded = isinstance(entry, Found) and not (is_web or options.admits(entry.location))
        yield from _described(source, entry, "the source's include and exclude patterns" if excluded else "")


def _described(source: Source, entry: Entry, left_out: str) -> Iterator[Unindexed]:
    if isinstance(entry, Gap):
        raise SourceError(entry.reason)
    if isinstance(entry, Omitted):
        if entry.kind not in (Kind.ABSENT, Kind.UNREAD):
            yield _left_out(source, entry)
        return
    try:
        found = entry.read()
    except PAGE_FAULTS as fault:
        yield _left_out(source, omitted(entry.location, fault))
    else:
        page = Page(url=found.url, location=found.location, slug=found.slug, title=found.title)
        texts = tuple("\n".join((found.title, *chunk.headings, chunk.text)) for chunk in found.chunks)
        yield Unindexed(source, page, texts, left_out)


def _left_out(source: Source, entry: Omitted) -> Unindexed:
    """No reader makes a page of it, so a file is taken as it stands."""
    if urls.is_web(source.location):
        return Unindexed(source, Page(url=entry.location), left_out=entry.reason)
    indexed = source.pages.filter(location=entry.location).values_list("url", flat=True).first()
    path, page = Path(source.location, entry.location), Page(url=indexed or "", location=entry.location)
    page.slug = page.title = _DATE.sub("", name_of(PurePosixPath(entry.location)))
    try:
        fields, body = front_matter.split(files.decode(files.read(path)))
    except PAGE_FAULTS:
        return Unindexed(source, page, left_out=entry.reason)
    if fields:
        page.slug, page.title = fields.text("slug") or page.slug, fields.text("title") or page.title
    texts = tuple(f"{page.title}\n{paragraph}" for paragraph in body.split("\n\n"))
    return Unindexed(source, page, texts, entry.reason)
