"""Keeps the sources in sync without being asked."""

import logging
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from chat.corpus import urls
from chat.corpus.errors import SourceError
from chat.corpus.sources import SAMPLE, Source

logger = logging.getLogger(__name__)

FOLDER_PERIOD = timedelta(minutes=5)
"""Reading a folder is cheap. This is also how late a future-dated page can appear."""
SITE_PERIOD = timedelta(hours=6)
"""A crawl costs the site a request for each of its pages."""


def sync_due() -> None:
    # A source that failed waits for its period, like any other.
    resync(Source.outdated().filter(error=""))
    resync(source for source in Source.objects.all() if _is_due(source, timezone.now()))


def resync(sources: Iterable[Source]) -> None:
    for source in sources:
        from chat.corpus.ingest import sync  # Only now, as the parsers are no use to an idle worker.

        try:
            sync.resync(source.location)
        except SourceError as error:
            logger.warning("Cannot sync %s: %s", source.name, error)
        except Exception:
            logger.exception("Syncing %s failed", source.name)  # The other sources still get their turn.


def _is_due(source: Source, now: datetime) -> bool:
    if source.location == SAMPLE:  # It changes only with an upgrade, so it is read when that is asked for.
        return source.synced_at is None
    period = SITE_PERIOD if urls.is_web(source.location) else FOLDER_PERIOD
    if source.synced_at is None or source.synced_at <= now - period:
        return True
    # Sooner if a sync was interrupted, or if Ask AI shows the pages itself and has changed its address.
    shown_here = source.pages.filter(url__contains=f"{source.own_path}/")
    elsewhere = shown_here.exclude(url__startswith=f"{settings.ASKAI_PUBLIC_URL}/")
    was_interrupted = not source.complete or source.progress is not None
    return not source.error and (was_interrupted or (not source.base_url and elsewhere.exists()))
