"""A run on today's models and index."""

import logging
import time
from dataclasses import replace

from chat.corpus.fixes.rules import Rules
from chat.corpus.live import LiveIndex
from chat.corpus.search import hybrid
from chat.pipeline import fixed
from chat.pipeline.config import RagConfig
from chat.pipeline.run import Run, RunInput
from chat.providers import chat, endpoints
from chat.providers.errors import ProviderError
from chat.providers.messages import ModelReply, ModelRequest
from chat.turn import limits, saved_settings

logger = logging.getLogger(__name__)

BUDGET_SPENT = "the site's daily token budget is spent"
GRACE_SECONDS = 15  # After the models' time is up, there is still time to find quotes.


class LiveModels:
    """Models within one run's deadline and the site's budget."""

    def __init__(self, config: RagConfig, *, budget_spent: bool = False) -> None:
        self._timeout, self._budget_spent = config.model_timeout_seconds, budget_spent
        self._deadline = time.monotonic() + config.run_timeout_seconds

    async def complete(self, request: ModelRequest) -> ModelReply:
        if self._budget_spent:
            raise ProviderError(BUDGET_SPENT)
        seconds = round(min(self._timeout, self._deadline - time.monotonic()), 2)
        if seconds <= 0:
            raise ProviderError("the run's time was up")
        endpoint = endpoints.resolve(request.model, await saved_settings.provider_keys())
        return await chat.complete(endpoint, request, seconds)


def time_allowed(config: RagConfig) -> float:
    return config.run_timeout_seconds + GRACE_SECONDS


async def load_local_models(config: RagConfig) -> None:
    """A server answers without a model that is still loading. A command or a worker can wait for it."""
    try:
        await hybrid.warm_up(rerank=config.reranker_enabled)
    except ProviderError as error:
        logger.warning("Searching without a local model, which failed to load: %s", error)


async def start(given: RunInput, fixes: Rules | None = None) -> tuple[Run, LiveModels, LiveIndex]:
    """A new run on today's index, and its two ports. `fixes` stand in for those that are in force."""
    budget_spent, index = await limits.budget_spent(await saved_settings.current()), await LiveIndex.now()
    index = index if fixes is None else replace(index, fixes=fixes)
    if index.fixes.answers or given.ruling:
        given = replace(given, ruling=await index.ruling(fixed.asked(given)))
    return Run(given, index.version), LiveModels(given.config, budget_spent=budget_spent), index
