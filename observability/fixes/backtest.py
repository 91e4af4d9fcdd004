"""Which recent real questions a change would give another answer.

It goes in two steps. The first runs searches only, with the models' recorded replies. What that leaves open
are the questions whose prompts have moved, and the second step, which costs money, asks the models for those.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import msgspec

from chat.corpus.fixes import exclusions, matching, pulls, rules, synonyms
from chat.corpus.fixes.rules import Rules
from chat.corpus.index import fields, store
from chat.corpus.queries import SearchRequest
from chat.models import ChatLog
from chat.pipeline import facade, fixed
from chat.pipeline.config import RagConfig
from chat.pipeline.ports import ModelPort, SearchPort
from chat.pipeline.run import Run, RunInput
from chat.providers import reranking
from chat.runtime import loop
from chat.text import english
from chat.turn import budget, live, saved_settings
from observability.fixes.remedies import UNSAVED, Kind, Remedy
from observability.fixes.trying import AT_ONCE, Reply, model_replies, today
from observability.replay import rerun, subject
from observability.replay.recorded import NotRecordedError, RecordedPorts
from observability.replay.rerun import Rerun
from observability.replay.subject import Subject

T = TypeVar("T")

LAST = 500
_UNASKED = NotRecordedError.__name__


@dataclass(frozen=True, slots=True)
class Change:
    trace_id: str
    question: str
    times_asked: int
    before: Reply
    after: Reply | None
    """None if its prompt has moved, and no model was asked."""


@dataclass(frozen=True, slots=True)
class Report:
    questions: int
    changes: tuple[Change, ...]
    unasked: tuple[Change, ...] = ()
    """Those that only a model can settle."""
    estimated_tokens: int = 0
    """What that would cost."""
    failed: tuple[Change, ...] = ()
    """Their reruns met a failure, which says nothing of the change."""

    @property
    def changed(self) -> int:
        return sum(change.times_asked for change in self.changes)

    @property
    def summary(self) -> str:
        said = f"{self.changed:,} of the last {self.questions:,} questions would get another answer."
        return said + (f" {len(self.failed):,} could not be rerun." if self.failed else "")

    @property
    def cost(self) -> str:
        return (
            f"For {len(self.unasked):,} more, what a model would be shown has changed."
            f" Asking it would take about {self.estimated_tokens:,} tokens."
        )


@dataclass(slots=True)
class _Question:
    turn: Subject
    times_asked: int = 1


@dataclass(slots=True)
class Backtest:
    """With a remedy, today's answers are compared with its. With none, the visitors' own with today's."""

    remedy: Remedy | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    last: int = LAST
    _questions: dict[str, _Question] = field(default_factory=dict)
    _in_force: Rules = field(default_factory=Rules)
    _config: RagConfig = field(default_factory=RagConfig)

    def search(self) -> Report:
        """Calls no chat model."""
        logs = ChatLog.objects.filter(scope=ChatLog.Scope.PRODUCTION, status=ChatLog.Status.COMPLETED)
        return self.of(logs.order_by("-created_at")[: self.last])

    def of(self, logs: Iterable[ChatLog]) -> Report:
        self._questions, self._in_force = _distinct(logs), rules.stored()
        self._config = loop.wait(saved_settings.current())
        loop.wait(live.load_local_models(self._config))
        return self._report(loop.wait(self._each(self._questions.values(), self._searched)))

    def ask_models(self, so_far: Report) -> Report:
        async def settled(change: Change) -> Change:
            again = await self._run(self._questions[change.trace_id], *self._after, facade.execute)
            return replace(change, after=Reply.of(again))

        asked = loop.wait(self._each(so_far.unasked, settled))
        return self._report([*so_far.changes, *so_far.failed, *asked])

    @property
    def _after(self) -> tuple[RagConfig, Rules]:
        config = replace(self._config, **self.settings)
        if self.remedy is None:
            return config, self._in_force
        return self.remedy.applied_to(config), self.remedy.added_to(self._in_force)

    async def _each(self, items: Iterable[T], work: Callable[[T], Awaitable[Change | None]]) -> list[Change]:
        reranking.known.set(_recorded_logits(self._questions.values()))
        places = asyncio.Semaphore(AT_ONCE)

        async def in_turn(item: T) -> Change | None:
            async with places:
                return await work(item)

        return [change for change in await asyncio.gather(*map(in_turn, items)) if change]

    async def _searched(self, question: _Question) -> Change | None:
        log, remedy = question.turn.log, self.remedy
        if remedy and not await _may_touch(remedy, question.turn, self._config):
            return None
        after = await self._run(question, *self._after, _without_asking(question))
        stopped_early = after.error.startswith(_UNASKED) and not (after.run.searches or after.run.catalogues)
        if remedy and not remedy.settings and UNSAVED not in after.run.fixes and not stopped_early:
            return None
        before = Reply.received(log)
        if remedy:  # What has changed since the visitor asked is not the remedy's doing.
            now = await self._run(question, self._config, self._in_force, _without_asking(question))
            if _requests(now.run) == _requests(after.run) and now.error and after.error and remedy.settings:
                return None
            before = Reply.of(now) if now.run.result else before
        reply = None if after.error.startswith(_UNASKED) else Reply.of(after)
        return Change(log.trace_id, log.question, question.times_asked, before, reply)

    async def _run(self, question: _Question, config: RagConfig, fixes: Rules, work: rerun.Work) -> Rerun:
        return await rerun.changed(today(question.turn, config), model_replies(question.turn), work, fixes)

    def _report(self, found: Sequence[Change]) -> Report:
        unasked = tuple(change for change in found if change.after is None)
        failed = tuple(change for change in found if change.after and change.after.failures)
        changes = tuple(
            c for c in found if c.after and not c.after.failures and c.after.answer != c.before.answer
        )
        logs = [question.turn.log for question in self._questions.values()]
        spent = [tokens for log in logs if (tokens := log.input_tokens + log.output_tokens)]
        spent = spent or [budget.ANSWER_TOKENS]
        count = sum(question.times_asked for question in self._questions.values())
        return Report(count, changes, unasked, len(unasked) * sum(spent) // len(spent), failed)


def _distinct(logs: Iterable[ChatLog]) -> dict[str, _Question]:
    """By trace id. Turns that had the same input and the same answer count as one."""
    alike: dict[bytes, _Question] = {}
    for log in logs:
        key = msgspec.json.encode((log.question, log.page_url, log.input_turns, log.answer))
        if key in alike:
            alike[key].times_asked += 1
        else:
            alike[key] = _Question(subject.load(log))
    return {question.turn.log.trace_id: question for question in alike.values()}


def _without_asking(question: _Question) -> rerun.Work:
    """The run ends at the first prompt that its recording does not hold."""

    async def work(run: Run, _: ModelPort, index: SearchPort) -> None:
        await facade.execute(run, RecordedPorts(model_replies(question.turn)), index)

    return work


def _requests(run: Run) -> list[object]:
    return [call.request for call in run.model_calls]


async def _may_touch(remedy: Remedy, turn: Subject, config: RagConfig) -> bool:
    """Errs towards yes, and runs no search."""
    alone, given, recorded = remedy.added_to(Rules()), turn.input, turn.run
    match remedy.kind:
        case Kind.PAGE | Kind.ANSWER:
            own = SearchRequest(given.question, "", earlier=given.history.focus.questions)
            requests = (own, *(call.request for call in (recorded.searches if recorded else ())))
            pulled = [each for request in requests for each in await pulls.alike(alone, request)]
            return bool(pulled or await matching.best(alone.answers, fixed.asked(given)))
        case Kind.SYNONYM:
            return any(synonyms.occurs(remedy.text, text) for text in _searched_for(given, recorded))
        case Kind.EXCLUDE if (
            recorded and given.config == config and recorded.index_version == await store.version()
        ):
            found = (call.reply for call in recorded.searches if call.reply)
            return bool(recorded.catalogues or recorded.input.ruling) or any(
                exclusions.hiding(alone.exclusions, each) for each in found
            )
    return remedy.kind not in (Kind.EVICT, Kind.SYNC)


def _searched_for(given: RunInput, recorded: Run | None) -> list[str]:
    searches = [call.request.question for call in recorded.searches] if recorded else []
    topics = [call.request.topic for call in recorded.catalogues] if recorded else []
    return [given.question, *given.history.focus.questions, *searches, *topics]


def _recorded_logits(questions: Iterable[_Question]) -> dict[tuple[str, str], float]:
    """The reranker takes most of a search's time, and what it said of a passage stays true."""
    logits = {}
    for run in (question.turn.run for question in questions if question.turn.run):
        for request, found in ((call.request, call.reply) for call in run.searches if call.reply):
            asked = english.corrected(request.question, found.corrections)
            for hit in found.candidates if not found.fixes else ():
                if "rerank" in hit.scores:
                    text = fields.embedded_text(hit.page.title, hit.headings, hit.text)
                    logits[asked, text] = hit.scores["rerank"]
    return logits
