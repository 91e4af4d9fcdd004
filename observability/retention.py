"""Deleting recordings, logs and threads that are past their time."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from chat.models import Charge, ChatLog, Recording, Thread
from chat.runtime import locks, loop
from chat.turn import saved_settings
from observability.metrics import totals
from observability.models import Export, Investigation

logger = logging.getLogger(__name__)

BATCH_SIZE = 500  # A transaction each, so that no lock is held for long.

AWAITED: dict[str, Callable[[], QuerySet[Any, Any]]] = {
    "export to Langfuse": lambda: Export.objects.values("turn"),
    "a replay or a diagnosis": lambda: Investigation.objects.filter(status="pending").values("turn"),
}
"""Later work, and the turns that still wait for it. Their recordings are kept as long as their logs."""


def prune() -> None:
    config = loop.wait(saved_settings.current())
    old_logs = timezone.now() - timedelta(days=config.log_retention_days)
    old_recordings = timezone.now() - timedelta(days=config.recording_retention_days)
    with locks.exclusive("retention") as held:
        if not held:
            return
        pruned = (
            _in_batches(ChatLog.objects.filter(created_at__lt=old_logs), _note_logs),
            _in_batches(_spare_recordings(old_recordings)),
            _in_batches(_empty_threads(old_logs)),
        )
        # What is left of those logs: a fork's copy of them, and the admin's notes on what staff did.
        Thread.objects.filter(created_at__lt=old_logs, inherited__isnull=False).update(inherited=None)
        Charge.objects.filter(scope=ChatLog.Scope.EVAL, created_at__lt=old_logs).delete()  # Some have no log.
        admin_notes().filter(action_time__lt=old_logs).delete()
        # A backtest quotes other turns than its own, and is soon out of date.
        yesterday = timezone.now() - timedelta(days=1)
        Investigation.objects.filter(kind=Investigation.Kind.TRIAL, requested_at__lt=yesterday).delete()
    if any(pruned):
        logger.info("Pruned %d chat logs, %d more recordings and %d empty threads", *pruned)


def admin_notes() -> QuerySet[LogEntry]:
    """The admin's log of what staff did to conversations. It names a row by its text, and outlives it."""
    models: list[Any] = [Thread, ChatLog, *(each.related_model for each in ChatLog._meta.related_objects)]
    return LogEntry.objects.filter(content_type__in=ContentType.objects.get_for_models(*models).values())


def _in_batches(expired: QuerySet[Any], note: Callable[[QuerySet[Any]], None] | None = None) -> int:
    deleted = 0
    while True:
        with transaction.atomic():
            free = expired.select_for_update(skip_locked=True, of=["self"])
            if not (keys := list(free.values_list("pk", flat=True)[:BATCH_SIZE])):
                return deleted
            batch = expired.filter(pk__in=keys)
            if note:
                note(batch)
            batch.only("pk").delete()
            deleted += len(keys)


def _note_logs(logs: QuerySet[ChatLog]) -> None:
    """Retention is a promise to visitors, so work that never ran does not put it off."""
    totals.keep_counting(logs)
    for work, turns in AWAITED.items():
        if lost := logs.filter(pk__in=turns()).count():
            logger.warning("Pruning %d chat logs that still waited for %s", lost, work)


def _spare_recordings(before: datetime) -> QuerySet[Recording]:
    recordings = Recording.objects.filter(turn__created_at__lt=before)
    for turns in AWAITED.values():
        recordings = recordings.exclude(Exists(turns().filter(turn=OuterRef("pk"))))
    return recordings


def _empty_threads(before: datetime) -> QuerySet[Thread]:
    """Those that nothing refers to: no turn, no fork and no dataset case."""
    unused = {f"{relation.name}__isnull": True for relation in Thread._meta.related_objects}
    return Thread.objects.filter(created_at__lt=before, **unused)
