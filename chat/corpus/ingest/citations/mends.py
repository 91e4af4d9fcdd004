"""Gives the pages of a sync the links that the last check found for them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from chat.corpus.documents import Document
from chat.corpus.ingest.readers import pages
from chat.corpus.ingest.readers.entries import Entry, Found
from chat.corpus.sources import LinkCheck, Source

_MARK = "+mended "


def applied(source: Source, entries: Iterable[Entry]) -> Iterator[Entry]:
    mended = LinkCheck.objects.filter(source=source.pk).exclude(mended_url="", mended_anchors={})
    checks = {(check.location, check.url): check for check in mended}
    for entry in entries:
        if isinstance(entry, Found) and (check := checks.get((entry.location, entry.url))):
            entry = _mended(entry, check)
        yield entry


def unmended(fingerprint: str) -> str:
    return fingerprint.partition(_MARK)[0]


def _mended(found: Found, check: LinkCheck) -> Found:
    url, anchors = check.mended_url or found.url, check.mended_anchors
    fingerprint = found.fingerprint + _MARK + pages.fingerprint(b"", url, sorted(anchors.items()))

    def read() -> Document:
        document = found.read()
        chunks = tuple(replace(c, anchor=anchors.get(c.anchor, c.anchor)) for c in document.chunks)
        return replace(document, url=url, chunks=chunks, fingerprint=fingerprint)

    return replace(found, url=url, fingerprint=fingerprint, read=read)
