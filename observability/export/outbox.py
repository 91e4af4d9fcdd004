"""Queueing exports, and saying how many wait."""

from typing import Any

from django.conf import settings
from django.db.models import Count, Min, Q

from chat.models import ChatLog
from observability.extensions import Backlog
from observability.models import Export, Feedback

LOCK = "langfuse export"
VARIABLES = ("LANGFUSE_BASE_URL", "LANGFUSE_PUBLIC_KEY", "LANGFUSE_SECRET_KEY")


def enabled() -> bool:
    return all(getattr(settings, name) for name in VARIABLES)


def trace_row(log: ChatLog, **_: Any) -> list[Export]:
    return [Export(turn_id=log.id)] if enabled() else []


def queue_feedback(instance: Feedback, **_: Any) -> None:
    """A row for each change, so that one made while the last is on its way is sent too."""
    if enabled():
        Export.objects.create(turn_id=instance.turn_id, kind=Export.Kind.FEEDBACK)


def backlog() -> Backlog:
    found = Export.objects.aggregate(
        waiting=Count("*"), oldest=Min("queued_at"), failed=Min("id", filter=~Q(error=""))
    )
    problem = Export.objects.filter(pk=found["failed"]).values_list("error", flat=True).first() or ""
    if found["waiting"] and not enabled():
        problem = "Export is switched off, so these stay here."
    return Backlog(found["waiting"], found["oldest"], problem)
