"""Providers' list prices, from the table that comes with genai-prices. Nothing is fetched."""

from decimal import Decimal

from django.conf import settings

from chat.providers import endpoints
from chat.providers.errors import ProviderError

_THEIR_NAMES = {"gemini": "google"}


def dollars(name: str, input_tokens: int, output_tokens: int, calls: int = 1) -> Decimal | None:
    """The cost of a model's calls, which took these tokens in all. None if its price is unknown."""
    import genai_prices  # Only the console needs it.

    # Some prices rise with the length of a prompt, so the sum must not be priced as one call.
    usage = genai_prices.Usage(
        input_tokens=round(input_tokens / calls), output_tokens=round(output_tokens / calls)
    )
    try:
        provider, model = endpoints.locate(name)
        if (
            provider == endpoints.CUSTOM
        ):  # A familiar name on somebody's own server says nothing of its price.
            each = genai_prices.calc_price(usage, model, provider_api_url=settings.ASKAI_MODEL_BASE_URL)
        else:
            each = genai_prices.calc_price(usage, model, provider_id=_THEIR_NAMES.get(provider, provider))
    except (LookupError, ProviderError):
        return None
    return each.total_price * calls
