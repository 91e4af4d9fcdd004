"""A run on today's models and index."""

import logging
import time
from dataclasses import replace
from datetime import datetime, timedelta

from chat.corpus.fixes.rules import Rules
from chat.corpus.live import LiveIndex
from chat.corpus.search import hybrid
from chat.pipeline import fixed
from chat.pipeline.config import RagConfig
from chat.pipeline.run import Run, RunInput
from chat.providers import chat, endpoints
from chat.providers.errors import ProviderError
from chat.providers.messages import ModelReply, ModelRequest
from chat.turn import saved_settings

logger = logging.getLogger(__name__)

GRACE_SECONDS = 15  # After the models' time is up, there is still time to find quotes.
CLOSING_SECONDS = 30  # And after that, to store how the run ended.


class LiveModels:
    """Models within one run's deadline."""

    def __init__(self, config: RagConfig) -> None:
        self.timeout = config.model_timeout_seconds
        self._deadline = time.monotonic() + config.run_timeout_seconds

    async def complete(self, request: ModelRequest) -> ModelReply:
        if (time_left := self._deadline - time.monotonic()) <= 0:
            raise ProviderError("the run's time was up")
        endpoint = endpoints.resolve(request.model, await saved_settings.provider_keys())
        return await chat.complete(endpoint, request, self.timeout, time_left)

    async def output_limit(self, request: ModelRequest) -> int:
        endpoint = endpoints.resolve(request.model, await saved_settings.provider_keys())
        return await chat.output_limit(endpoint, request)


def time_allowed(config: RagConfig) -> float:
    return config.run_timeout_seconds + GRACE_SECONDS


def deadline_from(start: datetime, config: RagConfig) -> datetime:
    """A run that has not settled by then has been killed."""
    return start + timedelta(seconds=time_allowed(config) + CLOSING_SECONDS)


async def load_local_models(config: RagConfig) -> None:
    """A server answers without a model that is still loading. A command or a worker can wait for it."""
    if config.model_for("writer"):
        await chat.load(config.model_for("writer").partition(":")[0])
    try:
        await hybrid.warm_up(rerank=config.reranker_enabled)
    except ProviderError as error:
        logger.warning("Searching without a local model, which failed to load: %s", error)


async def start(given: RunInput, fixes: Rules | None = None) -> tuple[Run, LiveModels, LiveIndex]:
    """A new run on today's index, and its two ports. `fixes` stand in for those that are in force."""
    index = await LiveIndex.now()
    index = index if fixes is None else replace(index, fixes=fixes)
    if index.fixes.answers or given.ruling:
        given = replace(given, ruling=await index.ruling(fixed.asked(given)))
    return Run(given, index.version), LiveModels(given.config), index
