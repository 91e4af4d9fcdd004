"""What is sent to a chat model and what comes back, whoever provides it."""

from dataclasses import dataclass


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
    wants_json: bool = False


@dataclass(frozen=True, slots=True)
class ModelReply:
    text: str
    usage: Usage
    truncated: bool = False
