"""What a model has shown of itself. A deployment's name, or a server's, need not say what is behind it."""

import re
import time
from dataclasses import dataclass, replace
from enum import Enum

from chat.providers.endpoints import Endpoint
from chat.providers.messages import Effort

REMEMBERED_SECONDS = 3600
"""The model behind a name can be changed without a restart here."""


class Option(Enum):
    """A part of a request that a server may refuse, by the words in which it does."""

    LIMIT_FIELD = r"(?:unsupported|unrecognized|unknown|not supported).*max_completion_tokens"
    """Of `max_tokens` and `max_completion_tokens`, the one that was tried first."""
    SCHEMA = r"response.format|json.schema|structured output|guided.decoding"
    TEMPERATURE = r"temperature"
    NO_REASONING = r"reasoning|thinking"
    """An effort of `none`. Then `low` is tried, and only then is nothing said."""
    REASONING = r"thinking|reasoning"


@dataclass(frozen=True, slots=True)
class Habits:
    refused: frozenset[Option] = frozenset()
    reasons: bool = False

    def refusing(self, complaint: str, effort: Effort) -> "Habits | None":
        """With one more option left out, if the complaint names one."""
        unsent = self.refused if effort == "none" else self.refused | {Option.NO_REASONING}
        for option in Option:
            if option not in unsent and re.search(option.value, complaint, re.IGNORECASE):
                # It is OpenAI's reasoning models that refuse these two.
                gives_away = option is Option.TEMPERATURE or "Use 'max_completion_tokens'" in complaint
                return replace(self, refused=self.refused | {option}, reasons=self.reasons or gives_away)
        return None


_seen: dict[Endpoint, tuple[float, Habits]] = {}


def of(endpoint: Endpoint) -> Habits:
    until, habits = _seen.get(endpoint, (0.0, Habits()))
    return habits if time.monotonic() < until else Habits()


def remember(endpoint: Endpoint, habits: Habits) -> None:
    if habits != of(endpoint):
        _seen[endpoint] = time.monotonic() + REMEMBERED_SECONDS, habits


def forget() -> None:
    _seen.clear()
