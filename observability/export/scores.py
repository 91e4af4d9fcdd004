"""A turn's scores. Each has a fixed id and timestamp, which makes sending it again an update."""

from dataclasses import dataclass

from chat.models import ChatLog
from observability.models import Export, Feedback

CRITIQUE = ("confidence", "answer_relevance", "intent_alignment", "drift_detected")


@dataclass(frozen=True, slots=True)
class Score:
    """With the API's field names. The SDK encodes a dataclass far faster than a dict or its own model."""

    id: str
    traceId: str  # noqa: N815
    name: str
    value: float
    dataType: str  # noqa: N815
    comment: str | None
    environment: str
    timestamp: str


def was_judged(turn: ChatLog) -> bool:
    """A cache hit repeats the confidence of an earlier turn, and is not scored for it again."""
    return turn.confidence is not None and not turn.cached


def scores_of(export: Export) -> list[Score]:
    turn = export.turn
    if export.kind == Export.Kind.SCORES:
        return [_score(turn, name, getattr(turn, name)) for name in CRITIQUE]
    if not hasattr(turn, "feedback"):  # It was taken back, or staff have deleted it.
        return []
    helpful = turn.feedback.rating == Feedback.Rating.UP
    return [_score(turn, "user_feedback", helpful, turn.feedback.note)]


def _score(turn: ChatLog, name: str, value: float | bool, comment: str | None = None) -> Score:
    kind, when = "BOOLEAN" if isinstance(value, bool) else "NUMERIC", turn.created_at.isoformat()
    return Score(
        f"{turn.trace_id}-{name}", turn.trace_id, name, float(value), kind, comment, turn.scope, when
    )
