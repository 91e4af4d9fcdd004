"""Brings the index into line with one source."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from chat.corpus import index
from chat.corpus.documents import Document
from chat.corpus.models import Page
from chat.corpus.reading import readers, urls
from chat.corpus.reading.entries import (
    PAGE_FAULTS,
    Entry,
    Found,
    Gap,
    Kind,
    Omitted,
    Options,
    SourceError,
    omitted,
)
from chat.corpus.sources import SAMPLE, SAMPLE_FOLDER, Omission, Source
from chat.runtime.locks import exclusive

BATCH_PASSAGES = 6000
"""Written in one transaction: enough to spread its fixed cost, and little to redo after a crash."""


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

    def __str__(self) -> str:
        counts = {name: getattr(self, name) for name in ("added", "updated", "unchanged", "removed")}
        counts |= {"skipped": len(self.omitted) - len(self.errors), "unreadable": len(self.errors)}
        return f"{self.source.name}: " + ", ".join(f"{n:,} {what}" for what, n in counts.items() if n)


Progress = Callable[[int], object]


def sync_source(source: Source, progress: Progress = lambda pages: None) -> Report:
    """Make a source's pages searchable by keywords, saving the source if it is new. Raises `SourceError`."""
    # New sources that would get the same name take turns too.
    with _alone(source.location), _alone(source.location if source.pk else source.name):
        if not source.pk:
            current = Source.at(source.location)
            source.pk, source.name = current.pk, current.name
        report = _Sync(source, claim=True).run(progress)
    if Page.objects.exclude(source__location=SAMPLE).exists():
        for sample in Source.objects.filter(location=SAMPLE):
            remove_source(sample)
    return report


def resync(location: str) -> None:
    """Sync a source as it is saved, unless it is being synced. URLs that other sources hold stay theirs."""
    with _alone(location, wait=False) as is_mine:
        if is_mine and (source := Source.objects.filter(location=location).first()):
            _Sync(source, claim=False).run(lambda pages: None)


def remove_source(source: Source) -> int:
    """Returns the number of pages that went with it."""
    with _alone(source.location), transaction.atomic():
        pages = list(source.pages.values_list("pk", flat=True))
        index.apply(source, [], pages)
        source.delete()
    return len(pages)


def preview(source: Source) -> Iterator[Entry]:
    """What a sync would find, with nothing stored."""
    for entry in _distinct(_reader(source, {}).entries()):
        if isinstance(entry, Found):
            try:
                entry.read()
            except PAGE_FAULTS as fault:
                entry = omitted(entry.location, fault)
        yield entry


def _reader(source: Source, known: Mapping[str, str]) -> readers.Reader:
    options = Options(source.base_url, source.url_pattern, tuple(source.include), tuple(source.exclude))
    if urls.is_web(source.location):
        return readers.open_site(source.location, options, known)
    folder = SAMPLE_FOLDER if source.location == SAMPLE else Path(source.location)
    return readers.open_folder(folder, options, f"{settings.ASKAI_PUBLIC_URL}{source.own_path}")


def _distinct(entries: Iterator[Entry]) -> Iterator[Entry]:
    """The first page to claim a URL has it."""
    claimed: dict[str, str] = {}
    for entry in entries:
        if isinstance(entry, Found) and claimed.setdefault(entry.url, entry.location) != entry.location:
            yield Omitted(entry.location, f"has the same URL as {claimed[entry.url]}", Kind.ERROR)
        else:
            yield entry


def _alone(source: str, *, wait: bool = True) -> AbstractContextManager[bool]:
    return exclusive(f"source {source}", wait=wait)


class _Sync:
    def __init__(self, source: Source, claim: bool) -> None:
        self.source, self.report = source, Report(source)
        stored = Page.objects.filter(source=source.pk).values_list("location", "pk", "fingerprint")
        self.stored = {location: (pk, fingerprint) for location, pk, fingerprint in stored}
        others = Page.objects.none() if claim else Page.objects.exclude(source=source.pk)
        self.taken = dict(others.values_list("url", "source__name"))
        self.kept: set[str] = set()
        self.batch: list[Document] = []

    def run(self, progress: Progress) -> Report:
        try:
            reader = _reader(self.source, self.known())
            self.source.generator = reader.name
            for count, entry in enumerate(_distinct(reader.entries()), start=1):
                self.take(entry)
                progress(count)
            self.check_not_empty()
        except SourceError as error:
            Source.objects.filter(pk=self.source.pk).update(error=str(error), synced_at=timezone.now())
            raise
        self.write()
        self.finish()
        return self.report

    def known(self) -> dict[str, str]:
        """What the last sync met. If it was cut short or had other options, links remain to be followed."""
        source = self.source
        is_whole = Source.objects.filter(
            pk=source.pk, complete=True, include=source.include, exclude=source.exclude
        ).exists()
        left_out = Omission.objects.filter(source=source.pk).values_list("location", flat=True)
        return dict.fromkeys(left_out, "") | {
            location: mark if is_whole else "" for location, (_, mark) in self.stored.items()
        }

    def take(self, entry: Entry) -> None:
        if isinstance(entry, Gap):
            self.report.gaps.append(entry.reason)
        elif isinstance(entry, Omitted):
            self.report.omitted.append(entry)
        elif entry.url in self.taken:
            self.take(Omitted(entry.location, f"indexed from the source {self.taken[entry.url]}"))
        elif entry.location in self.stored and self.stored[entry.location][1] == entry.fingerprint:
            self.kept.add(entry.location)
            self.report.unchanged += 1
        else:
            self.read(entry)

    def read(self, found: Found) -> None:
        try:
            self.batch.append(found.read())
        except PAGE_FAULTS as fault:
            self.take(omitted(found.location, fault))
            return
        self.kept.add(found.location)
        self.report.updated += found.location in self.stored
        self.report.added += found.location not in self.stored
        if sum(len(document.chunks) for document in self.batch) >= BATCH_PASSAGES:
            self.write()

    def check_not_empty(self) -> None:
        """A source with no pages is more likely broken than emptied, unless they were withdrawn."""
        withdrawn = {page.location for page in self.report.omitted if page.kind is Kind.WITHHELD}
        if not self.kept and not (withdrawn & self.stored.keys() if self.stored else withdrawn):
            causes = [f"{page.location}: {page.reason}" for page in self.report.omitted] + self.report.gaps
            example = f" ({causes[0]})" if causes else ""
            raise SourceError(f"no page to index in {self.source.location}{example}; the index is unchanged")

    def write(self) -> None:
        # Saved first, so that the next sync finishes an interrupted one with the same options.
        self.source.complete, self.source.error = False, ""
        self.source.save()
        if self.batch:
            index.apply(self.source, self.batch)
        self.batch = []

    def finish(self) -> None:
        report, source = self.report, self.source
        safe = self.kept | {page.location for page in report.errors}
        gone = {page.location for page in report.omitted} if report.gaps else self.stored.keys()
        # Asked for afresh, as a renamed file has taken over the row of its old name.
        doomed = list(source.pages.filter(location__in=gone - safe).values_list("pk", flat=True))
        report.removed = len(doomed)
        source.complete, source.error, source.synced_at = (
            not report.gaps,
            "; ".join(report.gaps[:3]),
            timezone.now(),
        )
        with transaction.atomic():
            if doomed:
                index.apply(source, [], doomed)
            source.omissions.all().delete()
            Omission.objects.bulk_create(
                Omission(source=source, location=page.location, reason=page.reason, is_error=page.is_error)
                for page in report.omitted
            )
            source.save()
