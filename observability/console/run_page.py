"""What the page of one run shows, to a reader with given permissions."""

from typing import Any

from django.http import HttpRequest
from django.utils.text import Truncator

from chat.models import CacheEntry, ChatLog
from observability import cached, disclosure, extensions, lookup
from observability.console import costs, recorded, reports
from observability.models import Feedback

HISTORY_SHOWN = 20


def context(request: HttpRequest, turn: ChatLog) -> dict[str, Any]:
    user = request.user
    steps = disclosure.steps(turn, user.has_perm)
    panels = extensions.run_panels.allowed(user.has_perm)
    found = {
        "title": Truncator(turn.question).chars(110),
        "turn": turn,
        "steps": steps,
        "bill": costs.of_turn(turn),
        "timeline_ms": max((step.start_ms + step.duration_ms for step in steps), default=0),
        "history": list(
            ChatLog.objects.filter(pk__in=turn.input_turns[-HISTORY_SHOWN:]).order_by("created_at")
        ),
        "told": _told(turn),
        "panels": {name: html for name, render in panels.items() if (html := render(request, turn))},
        "may_queue": user.has_perms(reports.TO_QUEUE),
        **_neighbours(turn),
        **_cache(turn),
    }
    if user.has_perm("observability.view_feedback"):
        found["feedback"] = Feedback.objects.filter(turn=turn).first()
    if user.has_perm("chat.view_checkpoint"):
        found["checkpoints"] = lookup.checkpoints_of(turn)
    if user.has_perm("chat.view_recording"):
        found |= recorded.context(turn)
    if user.has_perms(reports.TO_READ):
        found["reports"] = reports.latest(turn)
    return found


def _told(turn: ChatLog) -> list[dict[str, str]]:
    """The part of its history that came in the caller's `messages`, and was never a turn here."""
    inherited = turn.api_key and not turn.thread.forked_from_id and turn.thread.inherited
    return [past for past in inherited["turns"] if past["trace_id"] in turn.input_turns] if inherited else []


def _neighbours(turn: ChatLog) -> dict[str, ChatLog | None]:
    turns = ChatLog.objects.filter(thread=turn.thread_id).order_by("created_at").only("question")
    return {
        "previous": turns.filter(created_at__lt=turn.created_at).last(),
        "next": turns.filter(created_at__gt=turn.created_at).first(),
    }


def _cache(turn: ChatLog) -> dict[str, Any]:
    writer = ChatLog.objects.filter(served_again=turn).first()
    has_entry = CacheEntry.objects.filter(cached.entry_of(turn)).exists()
    times_served = turn.served_again.count()
    return {
        "has_entry": has_entry,
        "rewritten": not has_entry and (turn.cached or times_served) and cached.behind(turn).exists(),
        "writer": writer,
        "saved": writer and costs.of_turn(writer),
        "times_served": times_served,
    }
