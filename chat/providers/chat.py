"""One reply from a chat model: how long to wait for it, and when to ask again."""

import asyncio
import importlib
import logging
import math
import os
import time
from dataclasses import replace

from chat.providers import habits, ollama
from chat.providers.endpoints import Endpoint
from chat.providers.errors import ProviderError
from chat.providers.http import DroppedError, StatusError
from chat.providers.messages import ModelReply, ModelRequest

logger = logging.getLogger(__name__)

RETRY_PAUSE_SECONDS = 0.25
MAX_PAUSE_SECONDS = 15
"""If a provider asks for more, a visitor is better served by the fallback model or by quotes."""
MAX_RESPITE_SECONDS = 600
_TRANSIENT = {408, 429, 500, 502, 503, 504, 529}

_loaded: set[str] = set()
_not_before: dict[Endpoint, tuple[float, str]] = {}


async def load(provider: str) -> None:
    """Import the client. That takes seconds, so it happens beside the turns that need no model."""
    modules = ["chat.providers.client", *["pydantic_ai.models.anthropic"] * (provider == "anthropic")]
    for module in (name for name in modules if name not in _loaded):
        os.environ.update(PYDANTIC_AI_NO_VERSION_CHECK="1", PYDANTIC_AI_NO_BANNER="1")  # Or it calls home.
        await asyncio.to_thread(importlib.import_module, module)
        _loaded.add(module)


async def output_limit(endpoint: Endpoint, request: ModelRequest) -> int:
    """The most that a reply can spend, with its reasoning if this model does any."""
    await load(endpoint.provider)
    from chat.providers import client

    return client.output_limit(endpoint, request, habits.of(endpoint))


async def complete(
    endpoint: Endpoint, request: ModelRequest, seconds: float, time_left: float = math.inf
) -> ModelReply:
    """Wait `seconds` for a reply, or longer for a model to load, but never past `time_left`.

    Raises `ProviderError`.
    """
    await load(endpoint.provider)
    is_cold = ollama.is_cold(endpoint)
    seconds = min(seconds + ollama.LOADING_SECONDS * is_cold, time_left)
    asking = _persist(endpoint, request, time.monotonic() + seconds)
    try:
        async with asyncio.timeout(seconds):
            reply = await (ollama.left_to_load(endpoint, asking) if is_cold else asking)
    except TimeoutError:
        raise ProviderError(f"no reply within {round(seconds, 2):g} s") from None
    ollama.replied(endpoint)
    return reply


async def _persist(endpoint: Endpoint, request: ModelRequest, deadline: float) -> ModelReply:
    """Ask again without each option that is refused, and once more after a failure that may pass."""
    from chat.providers import client

    known, failures, may_repeat = habits.of(endpoint), [], True
    while True:
        await _wait_as_told(endpoint, deadline)
        try:
            reply, reasoned = await client.ask(endpoint, request, known)
            break
        except (StatusError, DroppedError) as error:
            is_refusal = isinstance(error, StatusError) and error.status in (400, 422)
            if isinstance(error, StatusError) and error.retry_after:
                respite = min(error.retry_after, MAX_RESPITE_SECONDS)
                _not_before[endpoint] = time.monotonic() + respite, str(error)
            if is_refusal and (adapted := known.refusing(str(error), request.reasoning_effort)):
                known = adapted
            elif is_refusal and request.schema:  # It may be the schema, or it may not: nothing is learnt.
                request = replace(request, schema=None)
            elif may_repeat and (not isinstance(error, StatusError) or error.status in _TRANSIENT):
                may_repeat = False
                await asyncio.sleep(RETRY_PAUSE_SECONDS)
            else:
                raise
            logger.warning("%s failed, and is asked again: %s", request.model, error)
            failures.append(str(error))
    habits.remember(endpoint, replace(known, reasons=True) if reasoned else known)
    return replace(reply, retried=tuple(failures))


async def _wait_as_told(endpoint: Endpoint, deadline: float) -> None:
    """A `Retry-After` holds for every visitor's calls, and not only for the one that met it."""
    until, reason = _not_before.get(endpoint, (0.0, ""))
    if (pause := until - time.monotonic()) <= 0:
        return
    if pause > MAX_PAUSE_SECONDS or until >= deadline:
        raise ProviderError(f"{reason} (it asked not to be called for another {math.ceil(pause)} s)")
    await asyncio.sleep(pause)


def forget() -> None:
    """Drop what was learnt of the models."""
    _not_before.clear()
    habits.forget()
    ollama.forget()
