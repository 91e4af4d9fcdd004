"""Running an input again, on recorded replies where they still fit and on live ports otherwise."""

import asyncio
import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from chat.corpus.index import store
from chat.corpus.live import LiveIndex
from chat.pipeline import facade
from chat.pipeline.config import RagConfig
from chat.pipeline.ports import describe
from chat.pipeline.run import Call, Run, RunInput
from chat.turn import limits, live, saved_settings
from observability.replay.recorded import RecordedPorts, calls_of


@dataclass(frozen=True, slots=True)
class Rerun:
    run: Run
    ports: RecordedPorts
    error: str = ""
    """What ended the run, if it has no result."""


async def exactly(recorded: Run) -> Rerun:
    """No model, no index and no database."""
    return await _execute(Run(recorded.input, recorded.index_version), RecordedPorts(calls_of(recorded)))


async def changed(given: RunInput, keeping: Sequence[Call[Any, Any]] = ()) -> Rerun:
    """What the input asks that `keeping` does not answer goes to today's models and index."""
    models = live.LiveModels(
        given.config, budget_spent=await limits.budget_spent(await saved_settings.current())
    )
    await live.load_local_models(given.config)
    ports = RecordedPorts(keeping, (models, LiveIndex()))
    try:
        return await _execute(Run(given, await store.version()), ports)
    finally:
        await limits.spend(ports.live_tokens)


async def _execute(run: Run, ports: RecordedPorts) -> Rerun:
    try:
        async with asyncio.timeout(live.time_allowed(run.input.config)):
            await facade.execute(run, ports, ports)
    except Exception as error:
        return Rerun(run, ports, describe(error))
    return Rerun(run, ports)


def with_models_of(config: RagConfig, today: RagConfig) -> RagConfig:
    names = [name for name, field in saved_settings.FIELDS.items() if field.metadata["group"] == "Models"]
    return dataclasses.replace(config, **{name: getattr(today, name) for name in names})
