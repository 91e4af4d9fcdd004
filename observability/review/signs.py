"""What makes a turn doubtful, as far as its own log and its rating show."""

import functools
import operator
from datetime import datetime

from django.db.models import Exists, ExpressionWrapper, F, OuterRef, Q, QuerySet
from django.db.models.fields import BooleanField

from chat.models import ChatLog, Step
from chat.pipeline.critic import THRESHOLDS
from chat.pipeline.research import RANKERS
from chat.pipeline.run import Outcome
from chat.pipeline.signals import remarks
from observability.models import Doubt, Feedback

BARELY = 0.2
"""The part of the way from one of the Critic's thresholds to a full score."""
NARROW_ODDS = 0.5
"""With no Critic, the log odds by which search cleared the bar for quoting."""
COUNTED = 2000

_DECLINED = Q(outcome=Outcome.DECLINED)
# A search that was weakened proves no gap in the content.
_WEAKENED = Q(
    Exists(Step.objects.filter(turn=OuterRef("pk"), details__has_any_keys=[f"{r}_failed" for r in RANKERS]))
)
_LOGGED = {
    Doubt.Reason.DECLINED: _DECLINED & ~_WEAKENED,
    Doubt.Reason.DEGRADED: Q(outcome=Outcome.DEGRADED) | (_DECLINED & _WEAKENED),
    Doubt.Reason.BARELY_PASSED: functools.reduce(
        operator.or_,
        (Q(**{f"{score}__lt": round(low + BARELY * (1 - low), 3)}) for score, low in THRESHOLDS.items()),
    ),
    Doubt.Reason.INCOMPLETE: ~Q(gaps=[]),
}
_RATED_DOWN = Q(feedback__rating=Feedback.Rating.DOWN)


def reviewable() -> QuerySet[ChatLog]:
    turns = ChatLog.objects.filter(scope=ChatLog.Scope.PRODUCTION).exclude(outcome=Outcome.SMALL_TALK)
    return turns.exclude(status=ChatLog.Status.RUNNING)


def unfiled() -> QuerySet[ChatLog]:
    return reviewable().filter(functools.reduce(operator.or_, _LOGGED.values()), doubt__isnull=True)


def newly_rated_down() -> QuerySet[ChatLog]:
    changed = Q(doubt__rated_at__isnull=True) | ~Q(doubt__rated_at=F("feedback__given_at"))
    return reviewable().filter(_RATED_DOWN, changed)


def no_longer_rated_down() -> QuerySet[ChatLog]:
    return reviewable().filter(doubt__rated_at__isnull=False).exclude(_RATED_DOWN)


def narrowly_quoted(since: datetime) -> QuerySet[ChatLog]:
    """Recordings are too large to read at every sweep, so this looks only at new turns."""
    odds = "recording__data__searches__-1__reply__odds"
    narrow = (Q(**{f"{of}{odds}__gte": 0, f"{of}{odds}__lt": NARROW_ODDS}) for of in ("", "cached_from__"))
    quoted = reviewable().filter(
        functools.reduce(operator.or_, narrow), outcome=Outcome.QUOTED, created_at__gt=since
    )
    return quoted.exclude(doubt__reasons__contains=[Doubt.Reason.BARELY_PASSED])


def is_small_talk(turn: ChatLog) -> bool:
    """Release 0.1.0 had no such outcome, and logged a greeting as a declined question."""
    return remarks.recognise(turn.question) in {
        *remarks.SMALL_TALK,
        remarks.Remark.NOTED,
        remarks.Remark.ASSISTANT,
    }


def with_signs(turns: QuerySet[ChatLog]) -> QuerySet[ChatLog]:
    """The turns, ready for `logged_reasons`."""
    return turns.annotate(
        **{str(why): ExpressionWrapper(sign, BooleanField()) for why, sign in _LOGGED.items()}
    )


def logged_reasons(turn: ChatLog) -> set[str]:
    return {reason for reason in _LOGGED if getattr(turn, reason)}


def count_waiting() -> int:
    """Among the latest turns, and all ratings. Looking at every log would slow the pages that show it."""
    latest = ChatLog.objects.order_by("-created_at")[:COUNTED]
    return unfiled().filter(pk__in=latest).values("pk").union(newly_rated_down().values("pk")).count()
