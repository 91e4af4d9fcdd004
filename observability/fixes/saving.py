"""Putting a fix in force, and taking it back."""

from dataclasses import replace

import msgspec
from django.db import transaction
from django.utils import timezone

from chat.corpus.fixes import rules
from chat.corpus.index import store
from chat.corpus.queries import Asked
from chat.models import RagSettings, Source
from chat.pipeline.run import Outcome
from chat.turn import saved_settings
from observability import cached
from observability.fixes import cases
from observability.fixes.remedies import Kind, Remedy
from observability.fixes.trying import Attempt
from observability.lookup import NotFoundError
from observability.models import Doubt, Fix
from observability.replay.subject import Subject
from observability.review import clearing

ADOPTION = "A fix keeps its wording of the question as yours, even if the visitor's thread is erased."


def save(turn: Subject, tried: Attempt, *, by: str) -> Fix:
    remedy, case = tried.remedy, cases.case_for(turn, tried)
    fix = Fix(
        remedy=msgspec.to_builtins(remedy), case=msgspec.to_builtins(case), trace_id=turn.log.pk, author=by
    )
    with transaction.atomic():
        if remedy.kind is Kind.SETTING:
            fix.settings_before = {name: _setting(name) for name in remedy.settings}
            saved_settings.save(**remedy.settings)
        elif remedy.kind is Kind.EVICT:
            cached.behind(turn.log).delete()
        elif remedy.kind is Kind.SYNC:
            Source.objects.update(synced_at=None)  # Which makes each one due.
        fix.save()
        _publish()
    if tried.reply and tried.reply.answer != turn.log.answer and tried.reply.outcome != Outcome.DECLINED:
        fix.review = clearing.mend(turn.log, by=by)
        fix.save(update_fields=["review"])
    return fix


@transaction.atomic
def undo(number: int, *, by: str) -> Fix:
    """A setting that has been changed again since stays as it is. Raises `NotFoundError`."""
    fix = in_force(number)
    remedy = Remedy.of(fix)
    if back := {k: v for k, v in fix.settings_before.items() if _setting(k) == remedy.settings[k]}:
        saved_settings.save(**back)
    fix.remedy, fix.case, fix.model_calls = msgspec.to_builtins(replace(remedy, asked=Asked(""))), {}, []
    fix.state, fix.problem, fix.undone_at, fix.undone_by = Fix.State.UNDONE, "", timezone.now(), by
    fix.save()
    _publish()
    if fix.review and not Fix.in_force().filter(review=fix.review).exists():
        clearing.put_back(fix.review, Doubt.State.MENDED)
    return fix


@transaction.atomic
def confirm(number: int) -> Fix:
    """The owner has read the pages behind a written answer again. Raises `NotFoundError`."""
    fix = in_force(number)
    fix.case |= {"behind": cases.hashes_behind(Remedy.of(fix))}
    fix.state, fix.problem, fix.checked_under, fix.checked_at = Fix.State.UNCHECKED, "", "", None
    fix.save()
    return fix


def in_force(number: int) -> Fix:
    if not (fix := Fix.objects.select_for_update().filter(pk=number).first()):
        raise NotFoundError(f"No fix has the id {number}.")
    if fix.undone_at:
        raise NotFoundError(f"Fix {number} was already undone, by {fix.undone_by}.")
    return fix


def _setting(name: str) -> object:
    values = RagSettings.objects.values_list("values", flat=True).first() or {}
    return values.get(name, saved_settings.FIELDS[name].default)


def _publish() -> None:
    with store.writing() as state:  # Read under the lock, so that of two fixes saved at once neither is lost.
        every = rules.Rules()
        for fix in Fix.in_force().reverse():
            every = Remedy.of(fix).added_to(every, fix.pk)
        rules.publish(state, every)
