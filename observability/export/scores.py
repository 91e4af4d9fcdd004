"""A turn's scores. Each has a fixed id and timestamp, which makes sending it again an update."""

from typing import Any

from chat.models import ChatLog
from observability.models import Export, Feedback

Score = dict[str, Any]
CRITIQUE = ("confidence", "answer_relevance", "intent_alignment", "drift_detected")


def was_judged(turn: ChatLog) -> bool:
    """A cache hit repeats the confidence of an earlier turn, and is not scored for it again."""
    return turn.confidence is not None and not turn.cached


def scores_of(export: Export) -> list[Score]:
    turn = export.turn
    if export.kind == Export.Kind.SCORES:
        return [_score(turn, name, getattr(turn, name)) for name in CRITIQUE]
    if not hasattr(turn, "feedback"):  # Staff have deleted it.
        return []
    helpful = turn.feedback.rating == Feedback.Rating.UP
    return [_score(turn, "user_feedback", helpful) | {"comment": turn.feedback.note}]


def _score(turn: ChatLog, name: str, value: float | bool) -> Score:
    return {
        "id": f"{turn.trace_id}-{name}",
        "traceId": turn.trace_id,
        "name": name,
        "value": float(value),
        "dataType": "BOOLEAN" if isinstance(value, bool) else "NUMERIC",
        "environment": turn.scope,
        "timestamp": turn.created_at.isoformat(),
    }
