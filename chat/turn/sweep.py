"""Tidying up after turns: those that never ended, and cache entries, claims and counters past their time."""

from datetime import timedelta

from django.utils import timezone

from chat.models import CacheEntry, ChatLog, Claim, Counter
from chat.pipeline.config import RagConfig
from chat.runtime import loop
from chat.turn import budget, limits, saved_settings, store


def sweep() -> None:
    config = loop.wait(saved_settings.current())
    close_overdue(config)
    budget.release_overdue()
    trim_cache(config)
    Claim.objects.filter(held_until__lt=timezone.now()).delete()
    Counter.objects.filter(period__lt=limits.today() - timedelta(days=1)).delete()


def close_overdue(config: RagConfig) -> None:
    overdue = ChatLog.objects.filter(status=ChatLog.Status.RUNNING, deadline__lt=timezone.now())
    for log in overdue.select_related("thread"):
        log.status, log.error = ChatLog.Status.INTERRUPTED, "The server stopped before the turn ended."
        loop.wait(store.close(log.thread, log, config))


def trim_cache(config: RagConfig) -> None:
    entries = CacheEntry.objects.order_by("-created_at")
    entries.filter(created_at__lt=timezone.now() - timedelta(hours=config.cache_ttl_hours)).delete()
    entries.filter(pk__in=entries.values("pk")[config.cache_max_entries :]).delete()
