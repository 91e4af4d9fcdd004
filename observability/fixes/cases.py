"""A saved fix as a case, which is checked after each sync, change of settings and upgrade."""

import hashlib
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from importlib.metadata import version

import msgspec
from django.db.models import QuerySet
from django.utils import timezone

from chat.corpus import addresses, profile
from chat.corpus.index import store
from chat.models import Page
from chat.pipeline.prompting import PROMPTS_HASH
from chat.pipeline.run import Call, Focus, History, Outcome, PastTurn, Run, RunInput, RunResult
from chat.providers import embedding
from chat.providers.messages import ModelReply, ModelRequest
from chat.runtime import locks, loop
from chat.turn import saved_settings
from observability.fixes.remedies import Kind, Remedy
from observability.fixes.trying import Attempt
from observability.models import Fix
from observability.replay import rerun
from observability.replay.subject import Subject

RETRY_AFTER = timedelta(minutes=5)
"""For a check that a provider's failure kept from a verdict."""

State = Fix.State


@dataclass(frozen=True, slots=True)
class Case:
    day: date
    """It is always asked on this day, so that its prompt changes only with the site."""
    near: tuple[str, ...] = ()
    """For a follow-up, the pages that had just been cited."""
    cites: tuple[str, ...] = ()
    """One of these, or a translation, must be cited."""
    behind: dict[str, str] = field(default_factory=dict)
    """The hash of each page that a written answer links to."""


def case_for(turn: Subject, tried: Attempt) -> Case:
    remedy = tried.remedy
    cites = tried.reply.sources if tried.reply and remedy.kind is not Kind.EXCLUDE else ()
    if remedy.kind is Kind.PAGE:
        cites = (remedy.urls[0].partition("#")[0],)
    return Case(turn.log.created_at.date(), turn.input.history.focus.pages, cites, hashes_behind(remedy))


def hashes_behind(remedy: Remedy) -> dict[str, str]:
    urls = remedy.urls if remedy.kind is Kind.ANSWER else ()
    return dict(Page.objects.filter(url__in=urls).values_list("url", "hash"))


def check_due(seconds: float | None = None, *, wait: bool = False) -> None:
    """Check each fix that has not been checked under today's conditions, for at most this long."""
    began, conditions = time.monotonic(), _conditions()
    with locks.exclusive("fix checks", wait=wait) as held:
        for fix in _due(conditions, retry=wait) if held else ():
            _check(fix, conditions)
            if seconds and time.monotonic() - began > seconds:
                return


def _due(conditions: str, *, retry: bool) -> QuerySet[Fix]:
    due = Fix.in_force().exclude(checked_under=conditions).order_by("checked_at")
    return due if retry else due.exclude(checked_under="", checked_at__gt=timezone.now() - RETRY_AFTER)


def _conditions() -> str:
    config = loop.wait(saved_settings.current())
    parts = loop.wait(store.version()), config, version("askai"), PROMPTS_HASH, embedding.model_name()
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()


def _check(fix: Fix, conditions: str) -> None:
    remedy, case = Remedy.of(fix), msgspec.convert(fix.case, Case)
    keeping = msgspec.convert(fix.model_calls, list[Call[ModelRequest, ModelReply]])
    again = loop.wait(rerun.changed(loop.wait(_input(remedy, case)), keeping))
    row, run = Fix.in_force().filter(pk=fix.pk, case=fix.case), again.run
    if run.failures:
        state = fix.state if fix.state in (State.BROKEN, State.PAGE_CHANGED) else State.UNCHECKED
        problem = fix.problem if state != State.UNCHECKED else f"It could not be checked: {run.failures[0]}"
        row.update(state=state, problem=problem, checked_at=timezone.now(), checked_under="")
        return
    state, problem = _verdict(fix, case, run, run.result) if run.result else (State.BROKEN, again.error)
    calls = msgspec.to_builtins(run.model_calls)
    row.update(
        state=state, problem=problem, checked_at=timezone.now(), checked_under=conditions, model_calls=calls
    )


async def _input(remedy: Remedy, case: Case) -> RunInput:
    asked, history = remedy.asked, History()
    if asked.about and not asked.page:
        focus = Focus((asked.about,), case.near, listed=case.near)
        history = History(turns=(PastTurn("", asked.about, asked.about, "", focus=focus),))
    page = await addresses.page_at(asked.page) if asked.page else None
    site = await profile.detected()
    return RunInput(asked.question, await saved_settings.current(), history, page, case.day, site)


def _verdict(fix: Fix, case: Case, run: Run, result: RunResult) -> tuple[State, str]:
    remedy, ruling = Remedy.of(fix), run.input.ruling
    if ruling and ruling.fix > fix.pk and remedy.kind is not Kind.EXCLUDE:
        return State.REPLACED, f"Fix {ruling.fix} now decides this question."
    if remedy.kind is Kind.ANSWER:
        return _of_written(remedy, case, result)
    if remedy.kind is Kind.EXCLUDE:
        url = remedy.urls[0].partition("#")[0]
        if Page.objects.filter(**{"url__startswith": url[:-1]} if url[-1] == "*" else {"url": url}).exists():
            return State.HOLDS, ""
        return State.BROKEN, f"No page is at {url} any more. If it has moved, it is no longer excluded."
    if remedy.kind is Kind.PAGE and fix.pk not in run.fixes:
        return State.BROKEN, f"{remedy.urls[0]} is no longer in the index, or is excluded."
    if result.outcome is Outcome.DECLINED:
        return State.BROKEN, "The question is declined."
    cited = [page.url for page in result.sources]
    if case.cites and not _keys(cited) & _keys(case.cites):
        return State.BROKEN, f"The answer cites {', '.join(cited) or 'nothing'}, and not {case.cites[0]}."
    return State.HOLDS, ""


def _of_written(remedy: Remedy, case: Case, result: RunResult) -> tuple[State, str]:
    if result.answer != remedy.text:
        return State.BROKEN, "The question no longer gets the written answer."
    shown = {page.url: page.hash for page in result.sources}
    for url, digest in case.behind.items():
        if shown.get(url) != digest:
            what = "has changed" if url in shown else "is gone or excluded"
            return (
                State.PAGE_CHANGED,
                f"{url} {what} since the answer was written. Is the answer still right?",
            )
    return State.HOLDS, ""


def _keys(urls: Iterable[str]) -> set[str]:
    return set(Page.objects.filter(url__in=urls).values_list("translation_key", flat=True))
