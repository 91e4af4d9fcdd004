"""Brings the index into line with one source."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import msgspec
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from chat.corpus import urls
from chat.corpus.errors import ClosedError
from chat.corpus.index import store
from chat.corpus.ingest import expiry, profiling
from chat.corpus.ingest.citations import checking, mends
from chat.corpus.ingest.readers import opening
from chat.corpus.ingest.readers.entries import (
    IN_PART,
    PAGE_FAULTS,
    Entry,
    Found,
    Kind,
    Omitted,
    Options,
    omitted,
    unread_parts,
)
from chat.corpus.ingest.reconcile import Reconciler, Report
from chat.corpus.models import IndexState, Page
from chat.corpus.sources import SAMPLE, SAMPLE_FOLDER, Omission, Source
from chat.providers import keys
from chat.runtime.locks import exclusive

PROGRESS_SECONDS = 1

Progress = Callable[[int], object]
"""Told how many pages have been seen."""


def _quietly(pages: int) -> None:
    pass


def sync_source(source: Source, progress: Progress = _quietly) -> Report:
    """Make a source's pages searchable by keywords, saving the source if it is new. Raises `SourceError`."""
    # New sources that would get the same name take turns too.
    with _alone(source.location), _alone(source.location if source.pk else source.name):
        if not source.pk:
            current = Source.at(source.location)
            source.pk, source.name = current.pk, current.name
        report = _sync(source, progress, claims_urls=True)
    _retire_sample()
    return report


def resync(location: str, *, wait: bool = False) -> Report | None:
    """Sync a source as it is saved. URLs that other sources hold stay theirs.

    None if the source is gone or, without `wait`, is being synced.
    """
    with _alone(location, wait=wait) as is_mine:
        if is_mine and (source := Source.objects.filter(location=location).first()):
            report = _sync(source, _quietly, claims_urls=False)
            _retire_sample()
            check_links(source, asked=False)
            return report
    return None


def check_links(source: Source, *, asked: bool = True, hurried: bool = False) -> None:
    """Compare a synced source with its published site. In a hurry, a live site is left to the worker."""
    with _alone(source.location):
        if checking.check(source, asked=asked, hurried=hurried):
            _sync(source, _quietly, claims_urls=False)


def remove_source(source: Source) -> int:
    """Returns the number of pages that went with it."""
    with _alone(source.location), transaction.atomic():
        pages = list(source.pages.values_list("pk", flat=True))
        store.apply(source, [], pages)
        source.delete()
        if pages:
            IndexState.objects.update(sample_retired=True)
        profiling.refresh()
    _discard_files(source)
    return len(pages)


def preview(source: Source) -> Iterator[Entry]:
    """What a sync would find, with nothing stored."""
    for entry in entries(source, {}):
        if isinstance(entry, Found):
            try:
                entry.read()
            except PAGE_FAULTS as fault:
                entry = omitted(entry.location, fault)
        yield entry
        yield from unread_parts(entry) if isinstance(entry, Found) else ()
    _discard_files(source)


def _retire_sample() -> None:
    if Page.objects.exclude(source__location=SAMPLE).exists():
        IndexState.objects.filter(sample_retired=False).update(sample_retired=True)
        for sample in Source.objects.filter(location=SAMPLE):
            remove_source(sample)


def _alone(source: str, *, wait: bool = True) -> AbstractContextManager[bool]:
    return exclusive(f"source {source}", wait=wait)


def _sync(source: Source, progress: Progress, *, claims_urls: bool) -> Report:
    reconciler = Reconciler(source, claims_urls=claims_urls)
    try:
        with _shown_in_the_admin(source, progress) as told:
            return reconciler.run(entries(source, _known(source, reconciler.stored), told))
    except ClosedError as error:
        closed = ClosedError(f"{error}{_age_all(source, reconciler.stored)}")
        _record(source, closed)
        raise closed from None
    except Exception as error:
        _record(source, error)
        _discard_files(source)
        raise


@contextmanager
def _shown_in_the_admin(source: Source, progress: Progress) -> Iterator[Progress]:
    due = 0.0

    def tell(pages: int) -> None:
        nonlocal due
        source.progress = pages
        if time.monotonic() >= due:
            Source.objects.filter(pk=source.pk).update(progress=pages)
            due = time.monotonic() + PROGRESS_SECONDS
        progress(pages)

    try:
        tell(0)
        yield tell
    finally:
        source.progress = None
        Source.objects.filter(pk=source.pk).update(progress=None)


def _age_all(source: Source, locations: Collection[str]) -> str:
    """Returns what the owner is to be told of it."""
    if not locations:
        return ""
    ends, expired = expiry.age(source, locations)
    if expired:
        profiling.refresh()
        return f". As this has lasted {expiry.GRACE.days} days, {expired:,} of its pages are now removed"
    return f". If this lasts, its pages go on {min(ends.values()):%Y-%m-%d}"


def _record(source: Source, error: Exception) -> None:
    Source.objects.filter(pk=source.pk).update(error=str(error) or repr(error), synced_at=timezone.now())


def _known(source: Source, fingerprints: Mapping[str, str]) -> dict[str, str]:
    """What the last sync met. If that was cut short or had other globs, every page's links are needed."""
    same = Source.objects.filter(pk=source.pk, complete=True, include=source.include, exclude=source.exclude)
    known = dict(fingerprints) if same.exists() else dict.fromkeys(fingerprints, "")
    left_out = Omission.objects.filter(source=source.pk).exclude(reason__startswith=IN_PART)
    return known | dict.fromkeys(left_out.values_list("location", flat=True), "")


def entries(source: Source, known: Mapping[str, str], progress: Progress = _quietly) -> Iterator[Entry]:
    """The first page to claim a URL has it."""
    reader = _reader(source, known)
    source.generator = reader.name
    claimed: dict[str, str] = {}
    for count, entry in enumerate(mends.applied(source, reader.entries()), start=1):
        if isinstance(entry, Found) and claimed.setdefault(entry.url, entry.location) != entry.location:
            entry = Omitted(entry.location, f"has the same URL as {claimed[entry.url]}", Kind.ERROR)
        yield entry
        progress(count)
    yield from reader.left_out()
    source.masthead = msgspec.to_builtins(reader.masthead()) or source.masthead


def _reader(source: Source, known: Mapping[str, str]) -> opening.Reader:
    globs = tuple(source.include), tuple(source.exclude)
    options = Options(source.base_url, source.url_pattern, *globs, guarded=source.guarded)
    if urls.is_web(source.location):
        return opening.open_site(source.location, options, known)
    return opening.open_folder(_folder(source), options, f"{settings.ASKAI_PUBLIC_URL}{source.own_path}")


def _folder(source: Source) -> Path:
    if source.is_git:
        from chat.corpus.ingest import checkouts  # Only now, as the git library is slow to import.

        login = source.login and keys.decrypt("git", source.login)
        return checkouts.latest(source.location, login, guarded=source.guarded)
    return SAMPLE_FOLDER if source.location == SAMPLE else Path(source.location)


def _discard_files(source: Source) -> None:
    """Of a repository that has been removed, or was never saved."""
    if source.is_git and not source.pk:
        from chat.corpus.ingest import checkouts

        checkouts.forget(source.location)
