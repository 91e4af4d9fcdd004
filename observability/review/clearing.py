"""What staff do to a group or a rating. Each clears only what they could have seen."""

import re
import uuid
from datetime import datetime

from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.template.defaultfilters import pluralize
from django.utils import timezone

from chat.models import ChatLog
from observability.lookup import NotFoundError
from observability.models import Doubt, Feedback, Review

_ID = re.compile(r"([0-9]{1,18})-([0-9]{1,9})")


def group_id(review: int, position: int) -> str:
    """Names a group as it was listed: its number, and the last of its arrivals that the list had."""
    return f"{review}-{position}"


@transaction.atomic
def dismiss(listed_as: str, *, by: str) -> tuple[int, int]:
    """Returns how many turns were dismissed, and how many came later and stay. Raises `NotFoundError`."""
    if not (parts := _ID.fullmatch(listed_as.strip())):
        raise NotFoundError(f"{listed_as!r} is not a group's id, which looks like 12-3.")
    review, position = map(int, parts.groups())
    if not Review.objects.filter(pk=review, doubts__isnull=False).exists():
        raise NotFoundError(f"No group has the id {parts[0]}. Its turns may have expired, or been erased.")
    still_open = Doubt.objects.filter(review=review, state=Doubt.State.OPEN)
    seen = still_open.filter(position__lte=position)
    _ratings_as_filed(seen).update(handled=True)
    return _clear(seen, Doubt.State.DISMISSED, by), still_open.count()


def summary(dismissed: int, later: int) -> str:
    stay = (
        f" {later:,} came after the list was loaded, and stay{pluralize(later, 's,')} open." if later else ""
    )
    return f"Dismissed {dismissed:,} turn{pluralize(dismissed)}.{stay}"


def mend(turn: ChatLog, *, by: str) -> int | None:
    """Clear the turn's group, because a fix was saved for it. New doubts bring the group back.

    Returns the group's number, which `put_back` takes, or None if the turn is in no group.
    """
    from observability.review import filing  # Every command imports the admin, but needs no NumPy.

    filing.file_now(turn)
    own = Doubt.objects.filter(turn=turn)
    review: int | None = own.values_list("review", flat=True).first()
    if review:
        with transaction.atomic():
            _ratings_as_filed(own).update(handled=True)
            _clear(Doubt.objects.filter(review=review, state=Doubt.State.OPEN), Doubt.State.MENDED, by)
    return review


@transaction.atomic
def put_back(review: int, state: Doubt.State | None = None) -> int:
    """Open a group's cleared turns again, or only those in one state."""
    cleared = Doubt.objects.filter(review=review).exclude(state=Doubt.State.OPEN)
    cleared = cleared.filter(state=state) if state else cleared
    _ratings_as_filed(cleared).update(handled=False)
    return _open(cleared)


@transaction.atomic
def mark_rating(turn: uuid.UUID, given_at: datetime, *, handled: bool, by: str) -> bool:
    """False if the visitor has changed it since `given_at`, in which case it stays as it is."""
    if not Feedback.objects.filter(turn=turn, given_at=given_at).update(handled=handled):
        return False
    doubt = Doubt.objects.filter(turn=turn, rated_at=given_at)
    if handled:
        _clear(doubt.filter(state=Doubt.State.OPEN), Doubt.State.DISMISSED, by)
    else:
        _open(doubt)
    return True


def _ratings_as_filed(doubts: QuerySet[Doubt]) -> QuerySet[Feedback]:
    filed_with = Subquery(Doubt.objects.filter(turn=OuterRef("pk")).values("rated_at"))
    return Feedback.objects.filter(pk__in=doubts.values("turn"), given_at=filed_with)


def _clear(doubts: QuerySet[Doubt], state: Doubt.State, by: str) -> int:
    return doubts.update(state=state, cleared_at=timezone.now(), cleared_by=by)


def _open(doubts: QuerySet[Doubt]) -> int:
    return doubts.update(state=Doubt.State.OPEN, cleared_at=None, cleared_by="")
