"""One call to a chat model, through pydantic-ai. It is slow to import, so `chat` does that on first use.

Anthropic has its own protocol, and every other provider speaks OpenAI's. Replies are never streamed, since no
draft reaches a visitor before it is whole and judged.
"""

import asyncio
import functools
import json
import re
import ssl
import warnings
from typing import Any, cast

import httpx2
import openai
from openai.types.chat import ChatCompletion
from pydantic_ai import direct, exceptions, messages
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.models.openrouter import OpenRouterModel
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.profiles import ModelProfile
from pydantic_ai.providers.azure import AzureProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.providers.openrouter import OpenRouterProvider
from pydantic_ai.settings import ModelSettings

from chat.providers import profiles
from chat.providers.endpoints import Endpoint
from chat.providers.errors import TOO_LONG, ProviderError
from chat.providers.habits import Habits
from chat.providers.http import DroppedError, StatusError, masked, proxy_for, storable
from chat.providers.messages import ModelReply, ModelRequest, Usage
from chat.runtime import loop

# The library leaves out a temperature that the model would refuse, which is what the setting promises.
warnings.filterwarnings("ignore", "Sampling parameters")

_TOO_LONG = re.compile(
    r"context (?:size|length|window)|prompt is too long|max(?:imum|_)model_len|`inputs` tokens", re.I
)
"""As llama.cpp, Ollama, LM Studio, vLLM and TGI put it. The library knows how the hosted ones do."""
_ENVELOPE = {"id": "", "object": "chat.completion", "model": "", "provider": ""}
_connections: dict[tuple[asyncio.AbstractEventLoop, str | None], httpx2.AsyncClient] = {}


class _Compatible(OpenAIChatModel):
    """Reads OpenAI's protocol as other servers speak it."""

    def validate_completion(self, response: ChatCompletion) -> Any:
        choices = response.choices or []
        for part in (response, *choices):  # A gateway sends its 200 before it knows how the model will fare.
            if error := getattr(part, "error", None):
                code = error.get("code") if isinstance(error, dict) else None
                raise exceptions.ModelHTTPError(
                    code if isinstance(code, int) else 502, self.model_name, error
                )
        for name, value in _ENVELOPE.items():
            if getattr(response, name, None) is None:
                setattr(response, name, value)
        for index, choice in enumerate(choices):
            choice.index = index
            if choice.message:
                choice.message.role = "assistant"
        if usage := response.usage:  # Gemini counts its reasoning only in the total.
            usage.prompt_tokens = usage.prompt_tokens or 0
            usage.completion_tokens = max(
                usage.completion_tokens or 0, (usage.total_tokens or 0) - usage.prompt_tokens
            )
            usage.total_tokens = usage.prompt_tokens + usage.completion_tokens
        return super().validate_completion(response)


class _OpenRouter(_Compatible, OpenRouterModel):
    pass


def output_limit(endpoint: Endpoint, request: ModelRequest, habits: Habits) -> int:
    reasons = profiles.will_reason(endpoint, request.reasoning_effort, habits)
    return request.max_tokens + request.reasoning_tokens * reasons


async def ask(endpoint: Endpoint, request: ModelRequest, habits: Habits) -> tuple[ModelReply, bool]:
    """The reply, and whether the model reasoned for it. Raises `ProviderError`."""
    model = _model(endpoint, habits, _connection(endpoint.base_url))
    settings = ModelSettings(
        max_tokens=output_limit(endpoint, request, habits), extra_headers={"X-AskAI-Stage": request.stage}
    )
    if (thinking := profiles.thinking(endpoint, request.reasoning_effort, habits)) is not None:
        settings["thinking"] = thinking
    if request.temperature is not None and profiles.takes_temperature(endpoint, habits):
        settings["temperature"] = request.temperature
    parameters = ModelRequestParameters()
    if request.schema and profiles.takes_schema(endpoint, habits):
        output = OutputObjectDefinition(request.schema, name=request.stage, strict=True)
        parameters = ModelRequestParameters(output_mode="native", output_object=output)
    asked = messages.ModelRequest(
        [messages.SystemPromptPart(request.system), messages.UserPromptPart(request.prompt)]
    )
    try:
        response = await direct.model_request(
            model, [asked], model_settings=settings, model_request_parameters=parameters, instrument=False
        )
    except (
        Exception
    ) as error:  # A malformed reply can fail anywhere in the SDK, and no error may show the key.
        raise _failure(error, endpoint.key) from None
    text = storable("".join(part.content for part in response.parts if isinstance(part, messages.TextPart)))
    usage = Usage(response.usage.input_tokens, response.usage.output_tokens)
    reasoned = bool(response.thinking or response.usage.details.get("reasoning_tokens") or "think>" in text)
    return ModelReply(text, usage, response.finish_reason in ("length", "content_filter", "error")), reasoned


def _failure(error: Exception, key: str) -> ProviderError:
    if isinstance(error, exceptions.ModelConnectionError):
        cause: BaseException = error
        while cause.__cause__ and not isinstance(cause, OSError):
            cause = cause.__cause__
        return DroppedError(masked(f"{type(cause).__name__}: {cause}", key))
    if not isinstance(error, exceptions.ModelHTTPError):
        return ProviderError(masked(f"unreadable reply: {type(error).__name__}: {error}", key))
    said = masked(
        error.body if isinstance(error.body, str) else json.dumps(error.body, ensure_ascii=False), key
    )
    if (
        isinstance(error, exceptions.ModelContextWindowExceededError)
        or error.status_code == 413  # Groq, for more than a whole minute's allowance.
        or (error.status_code != 429 and _TOO_LONG.search(said))
    ):
        return ProviderError(f"{TOO_LONG}: HTTP {error.status_code}: {said}")
    return StatusError(error.status_code, said, error.retry_after)


def _connection(url: str) -> httpx2.AsyncClient:
    """One pool for all models. A call takes 1.5 ms of CPU on aiohttp, and 1.9 on the SDK's own transport."""
    key = asyncio.get_running_loop(), proxy_for(url)
    if key not in _connections:
        _connections[key] = openai.DefaultAioHttpClient(
            proxy=key[1],
            trust_env=False,
            verify=ssl.create_default_context(),
            follow_redirects=False,
            limits=httpx2.Limits(max_connections=0, keepalive_expiry=15),  # To aiohttp, 0 is no limit.
        )
        loop.at_exit(lambda: _connections.pop(key).aclose())
    return _connections[key]


@functools.lru_cache(maxsize=64)
def _model(endpoint: Endpoint, habits: Habits, connection: httpx2.AsyncClient) -> Model:
    profile = cast(ModelProfile, profiles.overrides(endpoint, habits))
    # `chat` keeps the time and decides on retries.
    options: dict[str, Any] = {"http_client": connection, "timeout": None, "max_retries": 0}
    if endpoint.provider == "anthropic":
        from anthropic import AsyncAnthropic, omit
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        # Gateways know this version of the API and its key's header. The SDK's own takes no temperature.
        dialect = {"anthropic-version": "2023-06-01", "x-api-key": endpoint.key, "Authorization": omit}
        options["default_headers"] = dialect
        claude = AsyncAnthropic(
            base_url=endpoint.base_url.removesuffix("/v1"), api_key=endpoint.key, **options
        )
        return AnthropicModel(
            endpoint.model, provider=AnthropicProvider(anthropic_client=claude), profile=profile
        )
    if version := endpoint.api_version:
        address = endpoint.base_url.removesuffix("/openai/v1")
        dated = openai.AsyncAzureOpenAI(
            azure_endpoint=address, api_version=version, api_key=endpoint.key, **options
        )
        return _Compatible(endpoint.model, provider=AzureProvider(openai_client=dated), profile=profile)
    headers = {"api-key": endpoint.key} if endpoint.provider == "azure" else {}
    client = openai.AsyncOpenAI(
        base_url=endpoint.base_url, api_key=endpoint.key or "none", default_headers=headers, **options
    )
    if endpoint.provider == "openrouter":
        return _OpenRouter(endpoint.model, provider=OpenRouterProvider(openai_client=client), profile=profile)
    if endpoint.provider == "openai":
        return _Compatible(endpoint.model, provider=OpenAIProvider(openai_client=client), profile=profile)
    provider = OpenAICompatibleProvider(endpoint.provider, openai_client=client)
    return _Compatible(endpoint.model, provider=provider, profile=profile)
