"""Putting cases to the assistant as real turns, so that each has a trace id and a recording."""

import asyncio
import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace

from chat.models import ChatLog, Thread
from chat.pipeline.config import RagConfig
from chat.runtime import db
from chat.turn import steps
from chat.turn.record import Turn
from chat.turn.request import TurnRequest
from observability.pages import PageNames
from shadow.evaluation import scoring
from shadow.evaluation.cases import Case, Dataset
from shadow.evaluation.results import Result

ATTEMPTS = 2  # One passing refusal from a provider should not void a long evaluation.
MAX_FAULTS_IN_A_ROW = 5
NOT_ASKED = f"Not asked, after {MAX_FAULTS_IN_A_ROW} faults in a row."


async def ask_all(
    dataset: Dataset,
    configs: Sequence[RagConfig],
    pages: PageNames,
    concurrency: int,
    on_case: Callable[[], object],
) -> list[list[Result]]:
    """Each configuration's results, in the order of the cases."""
    results = [[Result(case, fault=NOT_ASKED) for case in dataset.cases] for _ in configs]
    waiting, faults_in_a_row = iter(enumerate(dataset.cases)), 0

    async def work() -> None:
        nonlocal faults_in_a_row
        for place, case in waiting:
            # Whichever goes second finds warm caches, so the configurations take turns at it.
            for side in range(len(configs))[:: -1 if place % 2 else 1]:
                results[side][place] = await _ask(case, dataset.origins.get(case.id), configs[side], pages)
            on_case()
            faults_in_a_row = faults_in_a_row + 1 if any(side[place].fault for side in results) else 0
            if faults_in_a_row >= MAX_FAULTS_IN_A_ROW:
                return

    await asyncio.gather(*(work() for _ in range(concurrency)))
    return results


async def _ask(case: Case, origin: uuid.UUID | None, config: RagConfig, pages: PageNames) -> Result:
    for _ in range(ATTEMPTS):
        result = _result(case, await _converse(case, origin, config), pages)
        if not result.fault:
            break
    return result


async def _converse(case: Case, origin: uuid.UUID | None, config: RagConfig) -> Turn:
    """The case's last turn, or the first one in which something failed."""
    config = replace(config, shadow_mode_enabled=False)
    request = TurnRequest(
        case.question,
        str(uuid.uuid4()),
        staff="command",
        scope=ChatLog.Scope.EVAL,
        bypass_cache=True,
        config=config,
        page_url=case.page_url,
    )
    if origin:
        await _fork(request, origin)
    for question in (*case.history, case.question):
        if _fault(turn := await steps.take(replace(request, question=question))):
            break
    return turn


async def _fork(request: TurnRequest, origin: uuid.UUID) -> None:
    """The new thread inherits nothing, but it repeats a visitor's words, and so is erased with theirs."""
    thread = Thread(id=request.thread_key(), name=request.thread_name, by_staff=True, forked_from_id=origin)
    await db.on_thread(thread.save)


def _fault(turn: Turn) -> str:
    if turn.log.status != ChatLog.Status.COMPLETED or turn.run is None:
        return turn.log.error or f"The turn was {turn.log.status}."
    return "; ".join(dict.fromkeys(turn.run.failures))


def _result(case: Case, turn: Turn, pages: PageNames) -> Result:
    log, run = turn.log, turn.run
    result = Result(case, log.trace_id, str(log.outcome), log.answer, tuple(log.sources), log.confidence)
    if (fault := _fault(turn)) or not (run and run.result):
        return replace(result, fault=fault)
    return replace(
        result,
        scores=scoring.score(case, pages.urls(case.expected_pages), run.result, scoring.ranked_passages(run)),
        latency_ms=log.duration_ms or 0,
        search_ms=round(sum(call.duration_ms for call in run.searches), 3),
        tokens=log.input_tokens + log.output_tokens,
    )
