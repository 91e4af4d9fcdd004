"""The page for fixing a run: try remedies, read the backtest, and save."""

from typing import Any

import msgspec
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest

from chat.models import CacheEntry, ChatLog
from chat.pipeline import fixed
from observability import cached, investigations
from observability.console import reports
from observability.fixes import entry, saving
from observability.fixes.remedies import Kind, Remedy
from observability.fixes.trials import Findings, Trial
from observability.fixes.trying import Attempt
from observability.models import Investigation
from observability.replay import subject

ALSO_NEEDS = {
    Kind.SETTING: "chat.change_ragsettings",
    Kind.EVICT: "chat.delete_cacheentry",
    Kind.SYNC: "chat.change_source",
}
"""These remedies do what has a permission of its own."""
FIELDS = {
    Kind.PAGE: ("Prefer a page", "Its URL or title. Add #section for one passage."),
    Kind.ANSWER: ("Write the answer", "Markdown. Pages that it links to become its sources."),
    Kind.SYNONYM: ("Add a synonym", "The visitors’ word, then the site’s: skin=theme"),
    Kind.EXCLUDE: ("Exclude a page or section", "A URL, URL#section, or URL/* for all beneath it."),
    Kind.SETTING: ("Change a setting", "KEY=VALUE"),
}


class FixPage:
    def __init__(self, request: HttpRequest, log: ChatLog) -> None:
        self.request, self.log, self.turn, self.error = request, log, subject.load(log), ""

    def act(self) -> str:
        """The part of the page to go back to. Empty if what was typed has to be corrected."""
        posted = self.request.POST
        if "suggest" in posted:
            return self._queue(Trial())
        if kind := next((kind for kind in Kind if kind == posted.get("kind")), None):
            try:
                remedy = entry.read(kind, posted.get(kind, ""), self.turn.input, self._own_wording())
            except entry.RemedyError as error:
                self.error = str(error)
                return ""
            return self._queue(Trial(remedy))
        return self._go_on(next((name for name in ("backtest", "ask_models", "save") if name in posted), ""))

    @transaction.atomic
    def _go_on(self, action: str) -> str:
        """Each of these buttons names a trial, and one of its attempts."""
        number, _, place = self.request.POST.get(action, "").partition("-")
        row = self._trials().select_for_update().filter(pk=number).first() if number.isdecimal() else None
        found = msgspec.convert(row.report, Findings) if row and row.report else Findings(())
        tried = {str(at): each for at, each in enumerate(found.attempts)}.get(place)
        if row is None or tried is None:
            messages.warning(self.request, "That trial has been saved already, or has expired.")
            return "remedies"
        if action != "save" or found.backtest is None:
            return self._queue(Trial(tried.remedy, ask_models=action == "ask_models"))
        self._save(tried)
        self._trials().delete()  # They were made without this fix, and a second click must not save it again.
        return "made"

    def _save(self, tried: Attempt) -> None:
        self._check_allowed(tried.remedy)
        fix = saving.save(self.turn, tried, by=self.request.user.get_username())
        messages.success(self.request, f"{fix} is saved, and will be checked after every change.")

    def _queue(self, trial: Trial) -> str:
        if trial.remedy:
            self._check_allowed(trial.remedy)
        # A second click would pay for the same model calls again.
        pending = self._trials().filter(status=Investigation.Status.PENDING)
        if not pending.filter(options=msgspec.to_builtins(trial)).exists():
            investigations.queue(self.log, trial)
        return "proof" if trial.remedy else "remedies"

    def _may(self, kind: Kind) -> bool:
        return kind not in ALSO_NEEDS or self.request.user.has_perm(ALSO_NEEDS[kind])

    def _check_allowed(self, remedy: Remedy) -> None:
        if not self._may(remedy.kind):
            raise PermissionDenied

    def _own_wording(self) -> str:
        typed = self.request.POST.get("question", "")
        return "" if typed.split() == fixed.asked(self.turn.input).question.split() else typed

    def _trials(self) -> QuerySet[Investigation]:
        return self.log.investigations.filter(kind=Investigation.Kind.TRIAL)

    def context(self) -> dict[str, Any]:
        asked, trials = fixed.asked(self.turn.input), self._trials()
        of_all, of_one = trials.filter(options__remedy=None), trials.exclude(options__remedy=None)
        suggested, proof = (reports.shown(row) if row else None for row in (of_all.first(), of_one.first()))
        last = msgspec.convert(proof["asked"].options, Trial).remedy if proof else None
        typed = self.request.POST or self.request.GET
        values = {last.kind: last.value} if last and not typed else {}
        has_entry = CacheEntry.objects.filter(cached.entry_of(self.log)).exists()
        return {
            "title": "Fix this answer",
            "turn": self.log,
            "asked": asked,
            "question": typed.get("question") or (last.asked if last else asked).question,
            "error": self.error,
            "fields": [
                (kind, *labels, typed.get(kind, values.get(kind, "")))
                for kind, labels in FIELDS.items()
                if self._may(kind)
            ],
            "allowed": [kind for kind in Kind if self._may(kind) and (has_entry or kind is not Kind.EVICT)],
            "suggested": suggested,
            "proof": proof,
            "adoption": saving.ADOPTION,
        }
