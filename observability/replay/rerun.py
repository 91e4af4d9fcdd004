"""Running an input again, on recorded replies where they still fit and on live ports otherwise."""

import asyncio
import dataclasses
import uuid
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from chat.corpus.fixes.rules import Rules
from chat.models import ChatLog
from chat.pipeline import facade
from chat.pipeline.config import RagConfig
from chat.pipeline.ports import ModelPort, SearchPort, describe
from chat.pipeline.run import Call, Run, RunInput
from chat.runtime import db
from chat.turn import budget, live, saved_settings
from chat.turn.meter import Meter
from observability.replay.recorded import RecordedPorts, calls_of

Work = Callable[[Run, ModelPort, SearchPort], Awaitable[object]]
OVERDUE = "It ran past its deadline."


@dataclass(frozen=True, slots=True)
class Rerun:
    run: Run
    ports: RecordedPorts
    error: str = ""
    """What ended the run, if it has no result."""


async def exactly(recorded: Run) -> Rerun:
    """No model, no index and no database."""
    ports = RecordedPorts(calls_of(recorded))
    return await _execute(Run(recorded.input, recorded.index_version), ports, facade.execute)


async def changed(
    given: RunInput,
    keeping: Sequence[Call[Any, Any]] = (),
    work: Work = facade.execute,
    fixes: Rules | None = None,
    *,
    paid_by: Callable[[RagConfig], budget.Budget] = budget.of_evaluations,
) -> Rerun:
    """Run an input outside any turn: no log, cache or quota. Its tokens count against a budget.

    What it asks that `keeping` does not answer goes to today's models and index. `fixes` stand in for
    those that are in force.
    """
    given = dataclasses.replace(given, profile=given.config.profile_over(given.profile))
    await live.load_local_models(given.config)
    run, models, index = await live.start(given, fixes)
    saved, deadline = await saved_settings.current(), live.deadline_from(timezone.now(), given.config)
    account = budget.Account(uuid.uuid4(), deadline, paid_by(saved))
    meter = Meter(models, account, ChatLog.Scope.EVAL)
    ports = RecordedPorts(keeping, (meter, index))
    try:
        return await _execute(run, ports, work)
    finally:
        await asyncio.shield(meter.settle())


async def _execute(run: Run, ports: RecordedPorts, work: Work) -> Rerun:
    try:
        async with asyncio.timeout(live.time_allowed(run.input.config)):
            await work(run, ports, ports)
    except db.Unavailable:
        raise  # It says nothing of the run.
    except TimeoutError:
        return Rerun(run, ports, OVERDUE)
    except Exception as error:
        return Rerun(run, ports, describe(error))
    return Rerun(run, ports)


def with_models_of(config: RagConfig, today: RagConfig) -> RagConfig:
    names = [name for name, field in saved_settings.FIELDS.items() if field.metadata["group"] == "Models"]
    return dataclasses.replace(config, **{name: getattr(today, name) for name in names})
