"""What a model takes, as far as pydantic-ai's profile of it, its name and its habits tell."""

import functools
import re
from collections.abc import Mapping
from typing import Any

from pydantic_ai.profiles.anthropic import anthropic_model_profile
from pydantic_ai.profiles.google import google_model_profile
from pydantic_ai.profiles.groq import groq_model_profile
from pydantic_ai.profiles.openai import openai_model_profile
from pydantic_ai.providers.openrouter import OpenRouterProvider
from pydantic_ai.settings import ThinkingLevel

from chat.providers.endpoints import Endpoint
from chat.providers.habits import Habits, Option
from chat.providers.messages import Effort

_BY_PROVIDER = {
    "anthropic": anthropic_model_profile,
    "gemini": google_model_profile,
    "groq": groq_model_profile,
    "openrouter": OpenRouterProvider.model_profile,
}
_NAMED_BY_THE_OWNER = ("azure", "ollama", "custom")
_ALWAYS_REASONS = re.compile(r"gpt-oss|deepseek-r1|qwq|magistral|thinking", re.IGNORECASE)
_REASONS_UNLESS_TOLD = re.compile(r"qwen3(?!.*(?:instruct|coder))", re.IGNORECASE)
_GRADED = frozenset({"low", "medium", "high"})


@functools.lru_cache(maxsize=64)
def _known(provider: str, model: str) -> Mapping[str, Any]:
    known: dict[str, Any] = dict(_BY_PROVIDER.get(provider, openai_model_profile)(model) or {})
    # Through OpenAI's protocol, Gemini 3 goes no lower than `low`.
    if _ALWAYS_REASONS.search(model) or known.get("google_supports_thinking_level"):
        known["thinking_always_enabled"] = True
    if _REASONS_UNLESS_TOLD.search(model):
        known["thinking_enabled_by_default"] = True
    return known


def _always_reasons(endpoint: Endpoint, habits: Habits) -> bool:
    known = _known(endpoint.provider, endpoint.model)
    cannot_stop = Option.NO_REASONING in habits.refused and Option.REASONING not in habits.refused
    return bool(known.get("thinking_always_enabled")) or cannot_stop


def _reasons_by_default(endpoint: Endpoint, habits: Habits) -> bool:
    known = _known(endpoint.provider, endpoint.model)
    return (
        bool(known.get("thinking_enabled_by_default")) or habits.reasons or _always_reasons(endpoint, habits)
    )


def thinking(endpoint: Endpoint, effort: Effort, habits: Habits) -> ThinkingLevel | None:
    """What to ask for, or None to say nothing: a model that does not reason may refuse the very field."""
    if effort == "auto" or Option.REASONING in habits.refused:
        return None
    reasons = _reasons_by_default(endpoint, habits)
    if effort != "none":
        may = endpoint.provider in _NAMED_BY_THE_OWNER or _known(endpoint.provider, endpoint.model).get(
            "supports_thinking"
        )
        return effort if reasons or may else None
    if Option.NO_REASONING in habits.refused:
        return "low"
    return (
        False if reasons or endpoint.provider in ("ollama", "openrouter") else None
    )  # Those two take it for any.


def will_reason(endpoint: Endpoint, effort: Effort, habits: Habits) -> bool:
    """The owner's own server may ignore `none` in silence, so there the model is given room all the same."""
    asked = thinking(endpoint, effort, habits)
    if asked is False and endpoint.provider != "custom":
        return habits.reasons or _always_reasons(endpoint, habits)
    return bool(asked) or _reasons_by_default(endpoint, habits)


def takes_temperature(endpoint: Endpoint, habits: Habits) -> bool:
    """Google warns that Gemini 3 goes round in circles below its own default."""
    is_gemini_3 = _known(endpoint.provider, endpoint.model).get("google_supports_thinking_level")
    return not is_gemini_3 and Option.TEMPERATURE not in habits.refused


def takes_schema(endpoint: Endpoint, habits: Habits) -> bool:
    """The prompt describes the JSON too, so a schema is a help and not a need. Claude needs no help."""
    return endpoint.provider != "anthropic" and Option.SCHEMA not in habits.refused


def overrides(endpoint: Endpoint, habits: Habits) -> dict[str, Any]:
    """Where the library's profile of the model is not followed."""
    known, is_openai = _known(endpoint.provider, endpoint.model), endpoint.provider in ("openai", "azure")
    # Its own reading of <think> lets a block through that was cut off.
    changed: dict[str, Any] = {"thinking_tags": ("\0<", "\0>")}
    if endpoint.provider == "anthropic":
        return changed
    least = frozenset() if _always_reasons(endpoint, habits) else {"none"}
    if not known.get("openai_supports_reasoning"):
        changed["openai_reasoning_efforts"] = _GRADED | least
    new_field = is_openai or bool(known.get("openai_supports_reasoning") and endpoint.provider == "custom")
    return changed | {
        "supports_thinking": True,
        "supports_json_schema_output": True,
        "json_schema_transformer": None,  # Ours are already in the form that every provider takes.
        "openai_supports_strict_tool_definition": is_openai,
        "openai_chat_supports_max_completion_tokens": new_field != (Option.LIMIT_FIELD in habits.refused),
    }
