"""Totals over every turn there has been. A scrape reads only the last minute's logs, and the `Tally`."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

import msgspec
from django.db import transaction
from django.db.models import Count, F, Func, IntegerField, Min, Q, QuerySet, Sum, Value
from django.utils import timezone

from chat.models import ChatLog
from observability.models import Tally

# The tally stores places in this list. Whoever changes it must empty the tally.
BOUNDS_MS = (5, 25, 100, 250, 500, 1000, 2500, 5000, 10_000, 20_000, 40_000, 120_000)
LATE_COMMITS = timedelta(minutes=1)  # A log is dated before it is committed, and by another machine's clock.


@dataclass(frozen=True, slots=True)
class Kind:
    scope: str
    status: str
    outcome: str
    cached: bool
    bucket: int | None
    """How many of `BOUNDS_MS` the duration reached. None if it is unknown."""


@dataclass(frozen=True, slots=True)
class Sums:
    turns: int
    ms: float
    tokens_in: int
    tokens_out: int
    failures: int

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(*(getattr(self, name) + getattr(other, name) for name in self.__slots__))


Groups = dict[Kind, Sums]


@transaction.atomic
def read() -> Groups:
    tally = _locked_tally()
    running = ChatLog.objects.filter(status=ChatLog.Status.RUNNING).aggregate(first=Min("created_at"))
    settled = min(filter(None, (running["first"], timezone.now() - LATE_COMMITS)))
    if tally.through is None or tally.through < settled:
        groups = _with(tally, ChatLog.objects.filter(created_at__lt=settled))
        tally.through, tally.groups = settled, _stored(groups)
        tally.save()
    return _with(tally, ChatLog.objects.all())


def keep_counting(logs: QuerySet[ChatLog]) -> None:
    """Call this in the transaction that deletes the logs."""
    tally = _locked_tally()
    tally.groups = _stored(_with(tally, logs))
    tally.save()


def _locked_tally() -> Tally:
    return Tally.objects.select_for_update().get_or_create(pk=1)[0]


def _stored(groups: Groups) -> object:
    return msgspec.to_builtins(list(groups.items()))


def _with(tally: Tally, logs: QuerySet[ChatLog]) -> Groups:
    """The tally's groups, plus those of the logs that it does not cover."""
    groups = dict(msgspec.convert(tally.groups, list[tuple[Kind, Sums]]))
    for kind, sums in _grouped(logs.filter(created_at__gte=tally.through) if tally.through else logs):
        groups[kind] = groups[kind] + sums if kind in groups else sums
    return groups


def _grouped(logs: QuerySet[ChatLog]) -> Iterable[tuple[Kind, Sums]]:
    bounds = Value(f"{{{','.join(map(str, BOUNDS_MS))}}}")
    rows = (
        logs.exclude(status=ChatLog.Status.RUNNING)
        .values(
            *("scope", "status", "outcome"),
            cached=Q(cache_entry__isnull=False),
            bucket=Func(F("duration_ms"), bounds, function="width_bucket", output_field=IntegerField()),
        )
        .annotate(
            turns=Count("*"),
            ms=Sum("duration_ms", default=0),
            tokens_in=Sum("input_tokens"),
            tokens_out=Sum("output_tokens"),
            failures=Sum("provider_failures"),
        )
    )
    return ((msgspec.convert(row, Kind), msgspec.convert(row, Sums)) for row in rows)
