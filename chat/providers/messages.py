"""What is sent to a chat model and what comes back, whoever provides it."""

from dataclasses import dataclass
from typing import Any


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


@dataclass(frozen=True, slots=True)
class ModelReply:
    text: str
    usage: Usage
    truncated: bool = False
