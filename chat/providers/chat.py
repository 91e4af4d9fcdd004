"""One reply from a chat model.

Anthropic has its own protocol; every other provider speaks OpenAI's. Replies are never streamed, since no
draft reaches a visitor before it is whole and judged, so each protocol is a single JSON request.
"""

import asyncio
import logging
from dataclasses import replace
from typing import Any

from msgspec import Struct

from chat.providers.endpoints import Endpoint
from chat.providers.errors import ProviderError
from chat.providers.http import DroppedError, StatusError, post_json
from chat.providers.messages import ModelReply, ModelRequest, Usage

logger = logging.getLogger(__name__)

RETRY_PAUSE_SECONDS = 0.25
_TRANSIENT = {408, 429, 500, 502, 503, 504, 529}

_refuses_schemas: set[tuple[str, str]] = set()


class _Part(Struct):
    type: str
    text: str = ""


class _Message(Struct):
    content: str | list[_Part] | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _OpenAIUsage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _OpenAIReply(Struct):
    choices: list[_Choice]
    usage: _OpenAIUsage | None = None


class _AnthropicUsage(Struct):
    input_tokens: int
    output_tokens: int


class _AnthropicReply(Struct):
    content: list[_Part]
    usage: _AnthropicUsage
    stop_reason: str | None = None


async def complete(endpoint: Endpoint, request: ModelRequest, seconds: float) -> ModelReply:
    """Ask, and ask once more after a failure that may pass. Raises `ProviderError`."""
    speak = _anthropic if endpoint.provider == "anthropic" else _openai
    if (endpoint.base_url, endpoint.model) in _refuses_schemas:
        request = replace(request, schema=None)
    try:
        return await speak(endpoint, request, seconds)
    except (StatusError, DroppedError) as error:
        status = error.status if isinstance(error, StatusError) else None
        schema_refused = status in (400, 422) and request.schema is not None
        if not (schema_refused or status is None or status in _TRANSIENT):
            raise
        logger.warning("%s failed, and is asked once more: %s", request.model, error)
    if schema_refused:  # The prompt describes the JSON too, so the schema is a help and not a need.
        reply = await speak(endpoint, replace(request, schema=None), seconds)
        _refuses_schemas.add((endpoint.base_url, endpoint.model))
        return reply
    await asyncio.sleep(RETRY_PAUSE_SECONDS)
    return await speak(endpoint, request, seconds)


def _text(content: str | list[_Part] | None) -> str:
    """The reply without its reasoning parts, and without NUL, which Postgres cannot store."""
    if isinstance(content, list):
        content = "".join(part.text for part in content if part.type == "text")
    return (content or "").replace("\0", "")


async def _openai(endpoint: Endpoint, request: ModelRequest, seconds: float) -> ModelReply:
    limit = "max_completion_tokens" if endpoint.provider == "openai" else "max_tokens"
    messages = [{"role": "system", "content": request.system}, {"role": "user", "content": request.prompt}]
    body: dict[str, Any] = {"model": endpoint.model, "messages": messages, limit: request.max_tokens}
    if request.schema:
        schema = {"name": request.stage, "schema": request.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    headers = {"X-AskAI-Stage": request.stage}
    if endpoint.key:
        headers["Authorization"] = f"Bearer {endpoint.key}"
    url = f"{endpoint.base_url}/chat/completions"
    reply = await post_json(url, body, _OpenAIReply, headers=headers, seconds=seconds, secret=endpoint.key)
    if not reply.choices:
        raise ProviderError("the reply has no choices")
    choice, usage = reply.choices[0], reply.usage or _OpenAIUsage()
    return ModelReply(
        _text(choice.message.content),
        Usage(usage.prompt_tokens or 0, usage.completion_tokens or 0),
        truncated=choice.finish_reason in ("length", "content_filter", "error"),
    )


async def _anthropic(endpoint: Endpoint, request: ModelRequest, seconds: float) -> ModelReply:
    body = {
        "model": endpoint.model,
        "system": request.system,
        "messages": [{"role": "user", "content": request.prompt}],
        "max_tokens": request.max_tokens,
    }
    headers = {"X-AskAI-Stage": request.stage, "x-api-key": endpoint.key, "anthropic-version": "2023-06-01"}
    url = f"{endpoint.base_url}/messages"
    reply = await post_json(url, body, _AnthropicReply, headers=headers, seconds=seconds, secret=endpoint.key)
    return ModelReply(
        _text(reply.content),
        Usage(reply.usage.input_tokens, reply.usage.output_tokens),
        truncated=reply.stop_reason not in ("end_turn", "stop_sequence", None),
    )
