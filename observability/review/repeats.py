"""Finding the turns whose question the visitor at once asked again."""

import uuid
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import F, Min, OuterRef, Subquery
from django.utils import timezone

from chat.models import ChatLog
from observability.models import RepeatSearch
from observability.review import signs
from observability.review.meaning import Reader
from observability.review.subjects import subject_words

SOON = timedelta(minutes=10)
FIRST_SEARCH = timedelta(days=30)
"""How far back an upgraded site is searched. Every follow-up in it has to be embedded."""
ADMITTING = timedelta(seconds=20)
"""A turn that began this long ago has its log."""


@dataclass(frozen=True, slots=True)
class Pairs:
    questions: list[tuple[uuid.UUID, str, str]]
    """A turn, its question, and the next one in its thread."""
    since: datetime
    through: datetime
    """No pair that began before this is still to come."""
    more: bool

    def repeated(self, reader: Reader) -> set[uuid.UUID]:
        # "Tell me more", said twice, is no complaint.
        named = (pair for pair in self.questions if subject_words(pair[1]) and subject_words(pair[2]))
        return {
            turn for turn, first, second in named if reader.question(second).repeats(reader.question(first))
        }

    def mark_searched(self) -> None:
        RepeatSearch.objects.update_or_create(pk=1, defaults={"through": self.through})


def unsearched(limit: int) -> Pairs:
    now = timezone.now()
    searched = RepeatSearch.objects.values_list("through", flat=True).first() or now - FIRST_SEARCH
    running = ChatLog.objects.filter(status=ChatLog.Status.RUNNING).aggregate(oldest=Min("created_at"))
    settled = min(now, running["oldest"] or now) - ADMITTING
    before = signs.reviewable().filter(
        thread=OuterRef("thread"), position=OuterRef("position") - 1, created_at__gt=OuterRef("soon")
    )
    rows = list(
        signs.reviewable()
        .filter(created_at__gt=searched, position__gt=1)
        .annotate(soon=F("created_at") - SOON)
        .annotate(earlier=Subquery(before.values("pk")), first=Subquery(before.values("question")))
        .order_by("created_at")
        .values_list("created_at", "earlier", "first", "question")[:limit]
    )
    more = len(rows) == limit and rows[-1][0] < settled
    questions = [(earlier, first, second) for _, earlier, first, second in rows if earlier]
    return Pairs(questions, searched, rows[-1][0] if more else settled, more)
