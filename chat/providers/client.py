"""One call to a chat model, through pydantic-ai. It is slow to import, so `chat` does that on first use.

Anthropic has its own protocol, and every other provider speaks OpenAI's. Replies are never streamed, since no
draft reaches a visitor before it is whole and judged.
"""

import functools
import json
import re
import ssl
import warnings
from typing import Any, cast

import httpx2
from pydantic_ai import direct, exceptions, messages
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.models.openrouter import OpenRouterModel
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.profiles import ModelProfile
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.providers.openrouter import OpenRouterProvider
from pydantic_ai.settings import ModelSettings

from chat.providers import completions, profiles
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
_THINKS = re.compile(r"\A\s*[<\[◁]\S{0,12}(?:think|thought)|</think>", re.IGNORECASE)


def output_limit(endpoint: Endpoint, request: ModelRequest, habits: Habits) -> int:
    reasons = profiles.will_reason(endpoint, request.reasoning_effort, habits)
    return request.max_tokens + request.reasoning_tokens * reasons


async def ask(endpoint: Endpoint, request: ModelRequest, habits: Habits) -> tuple[ModelReply, bool]:
    """The reply, and whether the model reasoned for it. Raises `ProviderError`."""
    model = _model(endpoint, habits)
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
    except ProviderError:
        raise
    except Exception as error:  # A malformed reply can fail anywhere in the library.
        raise _failure(error, endpoint.key) from None
    text = storable("".join(part.content for part in response.parts if isinstance(part, messages.TextPart)))
    usage = Usage(response.usage.input_tokens, response.usage.output_tokens)
    reasoned = bool(
        response.thinking or response.usage.details.get("reasoning_tokens") or _THINKS.search(text)
    )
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


@functools.lru_cache(maxsize=64)
def _model(endpoint: Endpoint, habits: Habits) -> Model:
    profile = cast(ModelProfile, profiles.overrides(endpoint, habits))
    if endpoint.provider == "anthropic":
        return _claude(endpoint, profile)
    client = completions.client(endpoint)
    if endpoint.provider == "openrouter":
        return OpenRouterModel(
            endpoint.model, provider=OpenRouterProvider(openai_client=client), profile=profile
        )
    provider = OpenAICompatibleProvider(endpoint.provider, openai_client=client)
    return OpenAIChatModel(endpoint.model, provider=provider, profile=profile)


def _claude(endpoint: Endpoint, profile: ModelProfile) -> Model:
    from anthropic import AsyncAnthropic, omit
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    connections = httpx2.AsyncClient(
        proxy=proxy_for(endpoint.base_url),
        trust_env=False,
        verify=ssl.create_default_context(),
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=20),
    )
    loop.at_exit(connections.aclose)
    # Gateways know this version of the API and its key's header. The SDK's own takes no temperature.
    headers: dict[str, Any] = {
        "anthropic-version": "2023-06-01",
        "x-api-key": endpoint.key,
        "Authorization": omit,
    }
    client = AsyncAnthropic(
        base_url=endpoint.base_url.removesuffix("/v1"),
        api_key=endpoint.key,
        default_headers=headers,
        http_client=connections,
        timeout=None,  # `chat` keeps the time, and decides on retries.
        max_retries=0,
    )
    return AnthropicModel(
        endpoint.model, provider=AnthropicProvider(anthropic_client=client), profile=profile
    )
