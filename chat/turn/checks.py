"""Trying each configured chat model once, for `askai doctor`."""

from chat.pipeline import sizing
from chat.providers.errors import ProviderError
from chat.turn import saved_settings
from chat.turn.live import LiveModels

_STAGES = ("writer", "critic", "planner", "hyde", "multi_query", "fallback")


async def check_models() -> dict[str, str | None]:
    """Each model's name with its error, or with None if it replied. Empty if no model is set."""
    config = await saved_settings.current()
    errors: dict[str, str | None] = {}
    for stage in _STAGES:
        if (name := config.model_for(stage)) and name not in errors:
            request = sizing.request(
                config, "writer", name, "This is a connection test.", "Reply with one word."
            )
            try:
                await LiveModels(config).complete(request)
                errors[name] = None
            except ProviderError as error:
                errors[name] = str(error)
    return errors
