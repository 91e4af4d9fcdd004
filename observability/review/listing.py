"""The groups as the Review page and `askai review` show them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Aggregate, Case, Count, F, Max, Q, QuerySet, When, Window
from django.db.models.functions import Collate, Greatest, RowNumber

from observability.models import Doubt
from observability.review.clearing import group_id

TURNS_SHOWN = 4
_EXPLANATIONS: dict[str, str] = {
    Doubt.State.DISMISSED: "Dismissed.",
    Doubt.State.MENDED: "A fix was saved for its group.",
    Doubt.State.ANSWERED: "It now gets an answer. Nobody has checked that the answer is right.",
    Doubt.State.CHANGED: "Its answer has changed. Nobody has checked that the new one is right.",
    Doubt.State.FOUND: "Search now finds a passage that its run lacked. No model was asked to write from it.",
}


@dataclass(frozen=True, slots=True)
class Turn:
    trace_id: str
    question: str
    answer: str
    asked_at: datetime
    reasons: list[str]
    note: str
    gaps: list[str]
    state: str
    explanation: str
    """Why it was cleared, and what that does not show."""
    cleared_by: str
    new_evidence: bool


@dataclass(frozen=True, slots=True)
class Group:
    id: str
    """What `clearing.dismiss` takes."""
    number: int
    subject: str
    """The wording that most of its turns have."""
    visitors: int
    turn_count: int
    notes: int
    reasons: dict[str, int]
    last_asked: datetime
    came_back: bool
    """It had been cleared, wholly or in part, before its latest turn or rating."""
    turns: list[Turn]
    """A few: those with a note, then other complaints, then the latest."""


class _Commonest(Aggregate):
    template = "mode() WITHIN GROUP (ORDER BY %(expressions)s)"


def _bytes(column: str) -> Collate:
    """These are sorted only to bring equals together, which needs no language's rules."""
    return Collate(column, "C")


class Listing:
    """Open or cleared doubts. Ratings and notes have a permission of their own, so they can be left out."""

    def __init__(self, *, cleared: bool = False, ratings: bool = True) -> None:
        self._cleared, self._ratings = cleared, ratings
        doubts, is_open = Doubt.objects.filter(review__isnull=False), Q(state=Doubt.State.OPEN)
        doubts = doubts.filter(~is_open if cleared else is_open)
        self.doubts = doubts if ratings else doubts.exclude(reasons=[Doubt.Reason.RATED_DOWN])
        self.reasons = [reason for reason in Doubt.Reason if ratings or reason != Doubt.Reason.RATED_DOWN]

    def numbers(self, reason: str = "", since: datetime | None = None) -> QuerySet[Doubt, int]:
        """The groups in order. A filter picks whole groups, so that none is dismissed half seen."""
        groups = ranked(self.doubts)
        if reason:
            groups = groups.alias(having=Count("pk", filter=Q(reasons__contains=[reason]))).filter(
                having__gt=0
            )
        if since:
            groups = groups.alias(newest=Max("asked_at")).filter(newest__gte=since)
        if self._cleared:
            groups = groups.alias(cleared=Max("cleared_at")).order_by("-cleared", "review")
        return groups.values_list("review", flat=True)

    def groups(self, numbers: Iterable[int]) -> list[Group]:
        numbers = list(numbers)
        doubts = self.doubts.filter(review__in=numbers)
        # Read before the turns, so that an id never covers an arrival that they lack.
        counted = list(
            ranked(doubts).annotate(
                turn_count=Count("pk"),
                through=Max("position"),
                wording=_Commonest(_bytes("subject")),
                latest=Max(Greatest("asked_at", "rated_at")),
                **{str(r): Count("pk", filter=Q(reasons__contains=[r])) for r in self.reasons},
            )
        )
        noted = doubts.filter(rated_at__isnull=False, turn__feedback__note__gt="")
        notes = Counter(noted.values_list("review", flat=True) if self._ratings else ())
        earlier = Doubt.objects.filter(review__in=numbers, cleared_at__isnull=False).values_list("review")
        cleared_at = {} if self._cleared else dict(earlier.annotate(Max("cleared_at")))
        turns = self._a_few_of_each(doubts)
        found = {
            (number := row["review"]): Group(
                id=group_id(number, row["through"]),
                number=number,
                subject=row["wording"],
                visitors=row["visitors"],
                turn_count=row["turn_count"],
                notes=notes[number],
                reasons={str(reason): row[reason] for reason in self.reasons if row[reason]},
                last_asked=row["last_asked"],
                came_back=number in cleared_at and cleared_at[number] < row["latest"],
                turns=turns[number],
            )
            for row in counted
        }
        return [found[number] for number in numbers if number in found]

    def keys_in(self, number: int) -> QuerySet[Doubt, Any]:
        return self.doubts.filter(review=number).order_by(*self._order()).values_list("pk", flat=True)

    def turns(self, keys: Sequence[Any]) -> list[Turn]:
        return [self._turn(doubt) for doubt in self._loaded(keys)]

    def _a_few_of_each(self, doubts: QuerySet[Doubt]) -> dict[int | None, list[Turn]]:
        place = Window(RowNumber(), partition_by="review", order_by=self._order())
        keys = doubts.annotate(place=place).filter(place__lte=TURNS_SHOWN).values_list("pk", flat=True)
        turns = defaultdict(list)
        for doubt in self._loaded(list(keys)):
            turns[doubt.review_id].append(self._turn(doubt))
        return turns

    def _order(self) -> list[Any]:
        has_note = Case(When(turn__feedback__note__gt="", then=1), default=0)
        complaints = [has_note.desc(), F("rated_at").desc(nulls_last=True)]
        return [*(complaints if self._ratings else ()), F("position").desc()]

    def _loaded(self, keys: Sequence[Any]) -> QuerySet[Doubt]:
        doubts = Doubt.objects.filter(pk__in=keys).select_related("turn__feedback")
        return doubts.order_by(*self._order())

    def _turn(self, doubt: Doubt) -> Turn:
        log = doubt.turn
        rating = getattr(log, "feedback", None) if self._ratings else None
        return Turn(
            trace_id=log.trace_id,
            question=log.question,
            answer=log.answer,
            asked_at=log.created_at,
            reasons=[reason for reason in doubt.reasons if reason in self.reasons],
            note=rating.note if rating else "",
            gaps=log.gaps,
            state=doubt.state,
            explanation=_EXPLANATIONS.get(doubt.state, ""),
            cleared_by=doubt.cleared_by,
            new_evidence=doubt.new_evidence,
        )


def ranked(doubts: QuerySet[Doubt]) -> QuerySet[Doubt, Any]:
    """A row for each group: those that touch the most visitors first, and then those with most complaints."""
    groups = doubts.values("review").annotate(
        visitors=Count(_bytes("visitor"), distinct=True),
        complaints=Count("rated_at"),
        last_asked=Max("asked_at"),
    )
    return groups.order_by("-visitors", "-complaints", "-last_asked", "review")
