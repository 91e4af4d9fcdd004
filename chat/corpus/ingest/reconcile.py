"""Compares what a reader finds with what is stored, and writes the difference."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from chat.corpus import urls
from chat.corpus.documents import Document
from chat.corpus.errors import ClosedError, SourceError
from chat.corpus.index import store
from chat.corpus.ingest import expiry, profiling
from chat.corpus.ingest.readers.entries import (
    IN_PART,
    PAGE_FAULTS,
    Entry,
    Found,
    Gap,
    Kind,
    Omitted,
    omitted,
    unread_parts,
)
from chat.corpus.models import Page
from chat.corpus.sources import Omission, Source
from chat.text import recipes

BATCH_PASSAGES = 6000
"""Written in one transaction: enough to spread its fixed cost, and little to redo after a crash."""
OUTAGE_PAGES = 3
"""When this many pages vanish and one is left, that one is taken for a maintenance or login page."""


@dataclass(slots=True)
class Report:
    source: Source
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    omitted: list[Omitted] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)

    @property
    def errors(self) -> list[Omitted]:
        return [page for page in self.omitted if page.is_error]

    def locations(self, *kinds: Kind) -> set[str]:
        return {page.location for page in self.omitted if page.kind in kinds}

    def __str__(self) -> str:
        counts = {name: getattr(self, name) for name in ("added", "updated", "unchanged", "removed")}
        skipped = sum(page.kind in (Kind.WITHHELD, Kind.ABSENT) for page in self.omitted)
        counts |= {"skipped": skipped, "unreadable": len(self.errors)}
        return f"{self.source.name}: " + ", ".join(f"{n:,} {what}" for what, n in counts.items() if n)


class Reconciler:
    """Pages are replaced as they come. Nothing is removed until the whole source has been seen."""

    def __init__(self, source: Source, *, claims_urls: bool) -> None:
        self.source, self.report = source, Report(source)
        self.stored = dict(Page.objects.filter(source=source.pk).values_list("location", "fingerprint"))
        others = Page.objects.none() if claims_urls else Page.objects.exclude(source=source.pk)
        self.held_by = dict(others.values_list("url", "source__name"))
        self.unread_parts: defaultdict[str, list[Omitted]] = defaultdict(list)
        """What was left out of each page when it was last read."""
        for row in Omission.objects.filter(source=source.pk, reason__startswith=IN_PART):
            self.unread_parts[row.location].append(Omitted(row.location, row.reason, Kind.UNREAD))
        self.kept: set[str] = set()
        self.batch: list[Document] = []
        self.batch_passages = 0

    def run(self, entries: Iterable[Entry]) -> Report:
        for entry in entries:
            self._take(entry)
        self._check_believable()
        self._write()
        self._finish()
        return self.report

    def _take(self, entry: Entry) -> None:
        if isinstance(entry, Gap):
            self.report.gaps.append(entry.reason)
        elif isinstance(entry, Omitted):
            self.report.omitted.append(entry)
        elif entry.url in self.held_by:
            self._take(Omitted(entry.location, f"indexed from the source {self.held_by[entry.url]}"))
        elif self.stored.get(entry.location) == entry.fingerprint:
            self.kept.add(entry.location)
            self.report.unchanged += 1
            self.report.omitted += self.unread_parts.get(entry.location, [])
        else:
            self._read(entry)

    def _read(self, found: Found) -> None:
        try:
            self.batch.append(found.read())
        except PAGE_FAULTS as fault:
            self._take(omitted(found.location, fault))
            return
        self.kept.add(found.location)
        self.report.omitted += unread_parts(found)
        self.report.updated += found.location in self.stored
        self.report.added += found.location not in self.stored
        self.batch_passages += len(self.batch[-1].chunks)
        if self.batch_passages >= BATCH_PASSAGES:
            self._write()

    def _check_believable(self) -> None:
        """A source that has lost everything is more likely broken, unless its pages were withdrawn."""
        withheld = self.report.locations(Kind.WITHHELD, Kind.DOUBTFUL)
        absent, refused = (self.report.locations(k) & self.stored.keys() for k in (Kind.ABSENT, Kind.REFUSED))
        is_withdrawn = withheld & self.stored.keys() if self.stored else withheld and self.source.pk
        if not self.kept and not is_withdrawn:
            trouble = "no page to index"
        elif len(self.kept) <= 1 and len(absent) >= OUTAGE_PAGES:
            trouble = "all pages but one are gone"
        else:
            return
        unread = {page.reason: page for page in self.report.omitted if page.kind is Kind.UNREAD}
        named = [page for page in self.report.omitted if page.kind is not Kind.UNREAD][:1]
        causes = [f"{page.label}: {page.reason}" for page in (*named, *unread.values())] or self.report.gaps[
            :1
        ]
        example = f" ({'; '.join(causes)})" if causes else ""
        # When every page of a site fails, it is down. When every file of a folder does, they are broken.
        broken = not urls.is_web(self.source.location) and self.report.locations(Kind.ERROR)
        failure = ClosedError if absent or refused or broken else SourceError
        raise failure(f"{trouble} in {self.source.location}{example}; the index is unchanged")

    def _write(self) -> None:
        # Saved first, so that the next sync finishes an interrupted one with the same options.
        self.source.complete = False  # The last sync's error stands until this one has ended.
        self.source.save()
        if self.batch:
            store.apply(self.source, self.batch)
        self.batch, self.batch_passages = [], 0

    @transaction.atomic
    def _finish(self) -> None:
        report, source = self.report, self.source
        gone = {page.location for page in report.omitted} if report.gaps else set(self.stored)
        unreadable = report.locations(Kind.ERROR)
        unreadable |= {
            at for at in self.stored if at.rpartition("#")[0] in unreadable
        }  # An API's operations.
        gone -= self.kept | unreadable
        # Looked up only now, as a renamed file has taken over the row of its old name.
        if doomed := list(source.pages.filter(location__in=gone).values_list("pk", flat=True)):
            store.apply(source, [], doomed)
        ends, expired = expiry.age(source, unreadable)
        stale = source.pages.exclude(expires_at=None).values_list("location", flat=True)
        source.pages.filter(location__in=self.kept.intersection(stale)).update(expires_at=None)
        report.removed = len(doomed) + expired
        ends = {at.rpartition("#")[0]: end for at, end in ends.items()} | ends
        report.omitted = [_with_outcome(page, ends.get(page.location)) for page in report.omitted]
        source.omissions.all().delete()
        Omission.objects.bulk_create(
            Omission(source=source, location=page.label, reason=page.reason, is_error=page.is_error)
            for page in report.omitted
        )
        source.complete, source.error = not report.gaps, "; ".join(report.gaps[:3])
        source.reading = recipes.READING if source.complete else source.reading
        source.synced_at = timezone.now()
        source.save()
        profiling.refresh()


def _with_outcome(page: Omitted, end: datetime | None) -> Omitted:
    outcome = f"its last good version is shown until {end:%Y-%m-%d}" if end else "it is not shown"
    return replace(page, reason=f"{page.reason} ({outcome})") if page.is_error else page
