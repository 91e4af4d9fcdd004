"""What a chat log says about its turn."""

import uuid
from datetime import timedelta

from django.db.models import Model
from django.utils import timezone

from chat.cache.entries import Entry
from chat.models import ChatLog, Recording, Step
from chat.pipeline.config import RagConfig
from chat.pipeline.run import History, Run
from chat.turn.live import BUDGET_SPENT, time_allowed
from chat.turn.request import TurnRequest

CLOSING_SECONDS = 30  # Past a run's own deadline, the time that it gets to store how it ended.


def opened(
    request: TurnRequest, thread_key: uuid.UUID, history: History, config: RagConfig, index_version: int
) -> ChatLog:
    now, visitor = timezone.now(), None if request.staff else request.visitor
    return ChatLog(
        thread_id=thread_key,
        created_at=now,
        deadline=now + timedelta(seconds=time_allowed(config) + CLOSING_SECONDS),
        visitor=visitor.key if visitor else "",
        address_unreliable=bool(visitor and not visitor.reliable),
        scope=request.scope,
        cache_mode="bypass" if request.bypass_cache else "default",
        engine=config.pipeline_engine,
        question=request.question.strip(),
        input_checkpoint_id=history.checkpoint_id,
        input_turns=[turn.trace_id for turn in history.turns],
        index_version=index_version,
    )


def note_hit(log: ChatLog, entry: Entry) -> None:
    log.status, log.outcome, log.answer = ChatLog.Status.COMPLETED, entry.outcome, entry.answer
    log.standalone_question, log.sources = log.question, entry.sources
    log.confidence, log.gaps = entry.confidence, entry.gaps
    log.cache_entry_id, log.cached_from_id, log.cache_similarity = entry.id, entry.turn_id, entry.similarity


def note_run(log: ChatLog, run: Run) -> None:
    usage = run.usage
    log.input_tokens, log.output_tokens = usage.input, usage.output
    log.provider_failures = sum(call.error not in ("", BUDGET_SPENT) for call in run.model_calls)
    if (result := run.result) is None:
        return
    log.status, log.outcome, log.answer = ChatLog.Status.COMPLETED, result.outcome, result.answer
    log.standalone_question, log.evidence_count = result.standalone_question, len(result.evidence)
    log.sources = [{"title": p.title, "url": p.url, "slug": p.slug} for p in result.sources]
    log.related = [
        {"title": p.title, "url": p.url, "slug": p.slug, "description": p.description} for p in result.related
    ]
    if critique := result.critique:
        log.confidence, log.gaps = critique.confidence, list(critique.gaps)
        log.answer_relevance, log.intent_alignment = critique.answer_relevance, critique.intent_alignment
        log.drift_detected = critique.drift_detected


def rows_of_run(log: ChatLog, run: Run) -> list[Model]:
    steps = [
        Step(turn_id=log.id, position=place, **{name: getattr(step, name) for name in step.__slots__})
        for place, step in enumerate(run.steps)
    ]
    return [*steps, Recording(turn_id=log.id, data=run)]
