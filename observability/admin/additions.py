"""What feedback, the index and investigations add to the console."""

import uuid
from collections.abc import Sequence

from django.db.models import Count, Min
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from chat.models import ChatLog
from observability import extensions
from observability.models import Feedback, Investigation

_VIEW_FEEDBACK = "observability.view_feedback"


@extensions.thread_inserts.add("feedback", permission=_VIEW_FEEDBACK)
def feedback_notes(request: HttpRequest, turns: Sequence[ChatLog]) -> dict[uuid.UUID, SafeString]:
    given = Feedback.objects.filter(turn__in=[turn.pk for turn in turns])
    return {row.turn_id: render_to_string("admin/console/feedback.html", {"feedback": row}) for row in given}


@extensions.document_sections.add("feedback", permission=_VIEW_FEEDBACK)
def feedback_section(turn: ChatLog, may: extensions.May) -> object:
    return Feedback.objects.filter(turn=turn).values("rating", "note", "given_at", "handled").first()


@extensions.backlogs.add("Passages without a vector")
def vector_backlog() -> extensions.Backlog:
    from chat.corpus.index import vectors  # Every command imports the admin, but needs no NumPy.

    done, total = vectors.coverage()
    return extensions.Backlog(total - done)


@extensions.backlogs.add("Replays and diagnoses")
def investigation_backlog() -> extensions.Backlog:
    pending = Investigation.objects.filter(status=Investigation.Status.PENDING)
    return extensions.Backlog(**pending.aggregate(waiting=Count("*"), oldest=Min("requested_at")))
