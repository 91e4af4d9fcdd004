"""Where a model's name leads."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from django.conf import settings

from chat.providers.errors import ProviderError

CUSTOM = "custom"
BASE_URLS = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com/v1",
    "gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
    "groq": "https://api.groq.com/openai/v1",
    "openrouter": "https://openrouter.ai/api/v1",
    "ollama": "http://127.0.0.1:11434/v1",
}


@dataclass(frozen=True, slots=True)
class Endpoint:
    provider: str
    base_url: str
    model: str
    key: str = field(repr=False)


def locate(name: str) -> tuple[str, str]:
    """The provider of a model, and the provider's own name for it."""
    provider, _, model = name.partition(":")
    named = provider in BASE_URLS and bool(model)
    if settings.ASKAI_MODEL_BASE_URL and (name == settings.ASKAI_MODEL or not named):
        return CUSTOM, name
    if not named:
        raise ProviderError(
            f"{name!r} is not provider:model with one of {', '.join(BASE_URLS)},"
            " and ASKAI_MODEL_BASE_URL names no other server"
        )
    return provider, model


def resolve(name: str, stored_keys: Mapping[str, str]) -> Endpoint:
    """A key that the owner entered in the admin wins over the environment's."""
    provider, model = locate(name)
    if provider == CUSTOM:
        key = stored_keys.get(CUSTOM) or settings.ASKAI_MODEL_API_KEY
        return Endpoint(CUSTOM, settings.ASKAI_MODEL_BASE_URL.rstrip("/"), model, key)
    variable = f"{provider.upper()}_API_KEY"
    key = stored_keys.get(provider) or os.environ.get(variable, "").strip()
    if provider == "gemini":
        key = key or os.environ.get("GOOGLE_API_KEY", "").strip()
    if not key and provider != "ollama":
        raise ProviderError(f"no key for {provider}: set {variable}, or enter one in the admin")
    base_url = (os.environ.get(f"{provider.upper()}_BASE_URL") or BASE_URLS[provider]).rstrip("/")
    if provider in ("anthropic", "ollama"):  # Their own clients take an address without the version.
        base_url = base_url.removesuffix("/v1") + "/v1"
    return Endpoint(provider, base_url, model, key)
