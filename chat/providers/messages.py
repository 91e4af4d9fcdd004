"""What is sent to a chat model and what comes back, whoever provides it."""

from dataclasses import dataclass
from typing import Any, Literal

Effort = Literal["none", "minimal", "low", "medium", "high", "auto"]
"""How hard a model reasons before it replies. `auto` leaves that to its provider."""


def estimate_tokens(text: str) -> int:
    """Tokenizers spend about one token on a Chinese character, and one on four of anything else."""
    wide = (len(text.encode(errors="replace")) - len(text)) // 2
    return wide + (len(text) - wide + 3) // 4


@dataclass(frozen=True, slots=True)
class Usage:
    input: int = 0
    output: int = 0


@dataclass(frozen=True, slots=True)
class ModelRequest:
    stage: str
    model: str
    system: str
    prompt: str
    schema: dict[str, Any] | None = None
    """The JSON schema of the reply, where it should be JSON."""
    # The defaults are what was sent before these were recorded.
    max_tokens: int = 4096
    """The limit on the reply."""
    reasoning_tokens: int = 0
    """Added to that limit for a model that reasons, as providers count its reasoning as output."""
    reasoning_effort: Effort = "auto"
    temperature: float | None = None

    @property
    def input_tokens(self) -> int:
        """An estimate."""
        return estimate_tokens(self.system) + estimate_tokens(self.prompt)


@dataclass(frozen=True, slots=True)
class ModelReply:
    text: str
    usage: Usage
    truncated: bool = False
    retried: tuple[str, ...] = ()
    """The failures that came before it."""
