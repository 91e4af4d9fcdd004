"""Waiting for Ollama to load a model. It gives up loading when the connection that asked for it closes."""

import asyncio
import logging
import time
from collections.abc import Coroutine
from typing import Any

from chat.providers.endpoints import Endpoint
from chat.providers.messages import ModelReply

logger = logging.getLogger(__name__)

KEPT_LOADED_SECONDS = 290
"""Ollama unloads a model after five idle minutes."""
LOADING_SECONDS = 60
"""How much longer a visitor waits for a model that may not be loaded."""
MAX_LOADING_SECONDS = 600

_loaded_until: dict[Endpoint, float] = {}
_loading: dict[Endpoint, asyncio.Task[ModelReply]] = {}


def is_cold(endpoint: Endpoint) -> bool:
    return endpoint.provider == "ollama" and time.monotonic() >= _loaded_until.get(endpoint, 0)


def replied(endpoint: Endpoint) -> None:
    _loaded_until[endpoint] = time.monotonic() + KEPT_LOADED_SECONDS


async def left_to_load(endpoint: Endpoint, asking: Coroutine[Any, Any, ModelReply]) -> ModelReply:
    """The first call goes on when its visitor has stopped waiting, so the next finds the model loaded."""
    if endpoint in _loading:
        return await asking

    def ended(task: asyncio.Task[ModelReply]) -> None:
        del _loading[endpoint]
        if not task.cancelled() and (error := task.exception()):
            logger.warning("Ollama did not load %s: %r", endpoint.model, error)
        elif not task.cancelled():
            replied(endpoint)

    task = _loading[endpoint] = asyncio.create_task(asyncio.wait_for(asking, MAX_LOADING_SECONDS))
    task.add_done_callback(ended)
    return await asyncio.shield(task)


def forget() -> None:
    _loaded_until.clear()
