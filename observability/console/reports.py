"""Asking for a replay or a diagnosis from the run page, and reading the reports there."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django import forms
from django.utils import timezone

from chat.models import ChatLog
from observability.expectations import Expectation
from observability.models import Investigation

# A report can quote the recording.
TO_READ = ("observability.view_investigation", "chat.view_recording")
TO_QUEUE = (*TO_READ, "observability.add_investigation")
REPORTS_SHOWN = 5
USUAL_WAIT = timedelta(seconds=20)  # Longer than this untouched, and no worker seems to be running.

# `investigations` brings in the pipeline, which commands that merely load the admin can do without.


class RequestForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in ("exact", "live", "no-history", "diagnose")])
    page = forms.CharField(label="Expected page", required=False, max_length=2000)
    text = forms.CharField(label="Expected text", required=False, max_length=2000)
    passage = forms.CharField(label="Picked passage", required=False, max_length=64)
    search = forms.CharField(label="Other words", required=False, max_length=2000)

    def queue(self, turn: ChatLog) -> Investigation:
        from observability import investigations
        from observability.replay.turns import Changes

        expected = dict(self.cleaned_data)
        action = expected.pop("action")
        changes = Changes(live=action == "live", without_history=action == "no-history")
        options = Expectation(**expected) if action == "diagnose" else changes
        # A second click would pay for the same model calls again.
        same = turn.investigations.filter(status=Investigation.Status.PENDING, options=asdict(options))
        return same.first() or investigations.queue(turn, options)


def shown(row: Investigation) -> dict[str, Any]:
    from observability.investigations import report_of

    overdue = not row.attempts and row.requested_at < timezone.now() - USUAL_WAIT
    return {"asked": row, "report": report_of(row), "overdue": overdue}


def latest(turn: ChatLog) -> dict[str, list[dict[str, Any]]]:
    """The newest of each kind first."""
    return {
        kind: [shown(row) for row in turn.investigations.filter(kind=kind)[:REPORTS_SHOWN]]
        for kind in (Investigation.Kind.REPLAY.value, Investigation.Kind.DIAGNOSIS.value)
    }
