"""Where a model's name leads."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from django.conf import settings

from chat.providers.errors import ProviderError

CUSTOM = "custom"
BASE_URLS = {
    "openai": "https://api.openai.com/v1",
    "azure": "",  # Each resource has its own.
    "anthropic": "https://api.anthropic.com/v1",
    "gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
    "groq": "https://api.groq.com/openai/v1",
    "openrouter": "https://openrouter.ai/api/v1",
    "ollama": "http://127.0.0.1:11434/v1",
}
_KEY_VARIABLES = {
    "azure": ("AZURE_OPENAI_API_KEY", "AZURE_API_KEY"),
    "gemini": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
}


@dataclass(frozen=True, slots=True)
class Endpoint:
    provider: str
    base_url: str
    model: str
    key: str = field(repr=False)
    api_version: str = ""
    """For Azure's older API. Its present one has no versions."""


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
    if provider == "openrouter" and "/" not in model:
        raise ProviderError(f"{name!r} lacks the model's maker, as in openrouter:openai/gpt-4o-mini")
    return provider, model


def resolve(name: str, stored_keys: Mapping[str, str]) -> Endpoint:
    """A key that the owner entered in the admin wins over the environment's."""
    provider, model = locate(name)
    if provider == CUSTOM:
        key = stored_keys.get(CUSTOM) or settings.ASKAI_MODEL_API_KEY
        return Endpoint(CUSTOM, settings.ASKAI_MODEL_BASE_URL.rstrip("/"), model, key)
    variables = _KEY_VARIABLES.get(provider, (f"{provider.upper()}_API_KEY",))
    key = stored_keys.get(provider) or _first_set(*variables)
    if not key and provider != "ollama":
        raise ProviderError(f"no key for {provider}: set {variables[0]}, or enter one in the admin")
    version = _first_set("OPENAI_API_VERSION") if provider == "azure" else ""
    return Endpoint(provider, _base_url(provider), model, key, version)


def _base_url(provider: str) -> str:
    if provider == "azure":
        if not (resource := _first_set("AZURE_OPENAI_ENDPOINT", "AZURE_BASE_URL")):
            raise ProviderError(
                "no address for azure: set AZURE_OPENAI_ENDPOINT to https://NAME.openai.azure.com"
            )
        # The portal also shows the address of a whole call, and of the API's root.
        return re.sub(r"(?<!/)/(?:openai(?:/.*)?|v1)$", "", resource.rstrip("/")) + "/openai/v1"
    base_url = (_first_set(f"{provider.upper()}_BASE_URL") or BASE_URLS[provider]).rstrip("/")
    if provider in ("anthropic", "ollama"):  # Their own clients take an address without the version.
        return base_url.removesuffix("/v1") + "/v1"
    return base_url


def _first_set(*variables: str) -> str:
    return next(filter(None, (os.environ.get(name, "").strip() for name in variables)), "")
