"""All that is known of a turn, filled in as it goes."""

import time

import msgspec
from django.db.models import Model
from django.utils import timezone

from chat.cache.lookup import Entry
from chat.corpus.queries import PageRef, Profile
from chat.models import ChatLog, Recording, Step
from chat.pipeline.config import RagConfig
from chat.pipeline.run import Outcome, Run, RunInput
from chat.turn import budget, checkpoints, sharing
from chat.turn.history import ThreadState
from chat.turn.live import LiveModels, deadline_from
from chat.turn.meter import Meter
from chat.turn.request import TurnRequest


class Turn:
    def __init__(
        self,
        request: TurnRequest,
        config: RagConfig,
        state: ThreadState,
        page: PageRef | None,
        profile: Profile,
    ) -> None:
        self.request, self.config, self.state, self._began = request, config, state, time.perf_counter()
        self.page, self.profile = page, profile
        self.run: Run | None = None
        self.meter: Meter | None = None
        self.remaining: int | None = None
        """The visitor's questions left today. None for staff."""
        self.rows: list[Model] = []
        """What is stored with the log, once the turn has ended."""
        now, visitor = timezone.now(), request.charged_to
        self.log = ChatLog(
            thread_id=state.thread.pk,
            created_at=now,
            deadline=deadline_from(now, config),
            visitor=visitor.key if visitor else "",
            address_unreliable=bool(visitor and not visitor.reliable),
            scope=request.scope,
            cache_mode="bypass" if request.bypass_cache else "default",
            engine=config.pipeline_engine,
            question=request.question.strip(),
            page_url=page.url if page else "",
            input_checkpoint_id=state.history.checkpoint_id,
            input_turns=[turn.trace_id for turn in state.history.turns],
        )

    @property
    def input(self) -> RunInput:
        today = self.log.created_at.date()
        return RunInput(self.log.question, self.config, self.state.history, self.page, today, self.profile)

    @property
    def lacked_its_model(self) -> bool:
        """Whether it quoted or declined after its last model call had failed, or been refused a budget."""
        calls = self.run.model_calls if self.run else []
        return bool(calls and calls[-1].error) and self.log.outcome in (Outcome.DEGRADED, Outcome.DECLINED)

    def note_shared(self, result: sharing.Result) -> None:
        self.log.shared, self.log.related = True, result.related
        self._note_entry(result.entry)

    def note_hit(self, entry: Entry) -> None:
        self._note_entry(entry)
        self.end(ChatLog.Status.COMPLETED)

    def _note_entry(self, entry: Entry) -> None:
        log = self.log
        log.outcome, log.answer, log.sources = entry.outcome, entry.answer, entry.sources
        log.standalone_question, log.confidence, log.gaps = log.question, entry.confidence, entry.gaps
        log.cache_entry_id, log.cached_from_id, log.cache_similarity = (
            entry.id,
            entry.turn_id,
            entry.similarity,
        )
        log.index_version, log.focus = entry.index_version, entry.focus
        if entry.focus and entry.question != log.question and not entry.focus["listing"]:
            log.focus = entry.focus | {"questions": [log.question]}  # Not another visitor's words.

    def begin(self, run: Run, models: LiveModels, saved: RagConfig) -> Meter:
        """Returns the models as the run may use them. Only the saved settings give budgets."""
        self.run, self.log.index_version, self.log.run_start_ms = run, run.index_version, self._elapsed_ms()
        account = budget.Account(
            self.log.id, deadline_from(timezone.now(), self.config), *self._budgets(saved)
        )
        self.meter = Meter(models, account, self.log.scope)
        return self.meter

    def _budgets(self, saved: RagConfig) -> list[budget.Budget]:
        if self.log.scope == ChatLog.Scope.EVAL:
            return [budget.of_evaluations(saved)]
        visitor, whole = self.request.charged_to, budget.of_visitors(saved)
        if (
            not visitor or visitor.is_api_key or not whole.limit
        ):  # A key is held to the quota that it was given.
            return [whole]
        asked = self.request.daily_limit(self.config) - (self.remaining or 0)
        return [budget.share_of(visitor.key, asked, saved), whole]

    def end(self, status: ChatLog.Status, error: str = "") -> None:
        log = self.log
        log.status, log.error, log.duration_ms = status, error, self._elapsed_ms()
        if self.run and self.meter:
            self._note_run(self.run, self.meter)
        completed = status == ChatLog.Status.COMPLETED
        if completed and (transcript := self.request.transcript):
            log.transcript = transcript.followed_by(log).digest(log.visitor)
        if completed and (checkpoint := checkpoints.if_due(self.state, log, self.run, self.config)):
            self.rows.append(checkpoint)

    def _note_run(self, run: Run, meter: Meter) -> None:
        log, usage = self.log, meter.usage
        log.input_tokens, log.output_tokens = usage.input, usage.output
        failed = [call for call in run.model_calls if call.error and budget.BUDGET_SPENT not in call.error]
        log.provider_failures = len(failed) + sum(len(c.reply.retried) for c in run.model_calls if c.reply)
        self.rows += [*meter.charges, Recording(turn_id=log.id, data=run)]
        self.rows += [
            Step(turn_id=log.id, position=place, **{name: getattr(step, name) for name in step.__slots__})
            for place, step in enumerate(run.steps)
        ]
        if (result := run.result) is None:
            return
        log.outcome, log.answer, log.focus = result.outcome, result.answer, msgspec.to_builtins(result.focus)
        log.standalone_question, log.evidence_count = result.standalone_question, len(result.evidence)
        log.sources = [{"title": p.title, "url": p.url, "slug": p.slug} for p in result.sources]
        log.related = [
            {"title": p.title, "url": p.url, "slug": p.slug, "description": p.description}
            for p in result.related
        ]
        if critique := result.critique:
            log.confidence, log.gaps = critique.confidence, list(critique.gaps)
            log.answer_relevance, log.intent_alignment = critique.answer_relevance, critique.intent_alignment
            log.drift_detected = critique.drift_detected

    def _elapsed_ms(self) -> float:
        return round((time.perf_counter() - self._began) * 1000, 3)
