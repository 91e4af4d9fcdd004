"""Sharing a model's context between the instructions, the prompt and the reply."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from chat.pipeline import prompting
from chat.pipeline.config import RagConfig
from chat.providers.messages import ModelRequest

Prompt = str | Callable[[int], str]
"""The text, or a function that makes it to fit so many bytes."""

BYTES_A_TOKEN = 3  # A Chinese character. English has more, so this errs on the safe side.
THREAD_SHARE = 0.2
"""Of a prompt's room. Every stage pays for the thread again, and only its end bears on a question."""
SMALLER = 2 / 3

# Providers count the limit against a minute's allowance and the context, however short the reply then is.
REPLY_TOKENS = {"writer": 1024, "critic": 512, "planner": 384, "hyde": 256, "multi_query": 256}
MAX_REPLY_SHARE = 0.25
REASONING_TOKENS = {
    "none": 1536,
    "minimal": 1536,
    "low": 2048,
    "medium": 10_240,
    "high": 16_384,
    "auto": 8192,
}
"""A model that cannot stop reasoning needs some even at `none`. The rest are Anthropic's budgets."""


def request(
    config: RagConfig,
    stage: str,
    model: str,
    system: str,
    prompt: Prompt,
    schema: dict[str, Any] | None = None,
    *,
    smaller_than: ModelRequest | None = None,
) -> ModelRequest:
    """A request that fits the model's context, or that is `smaller_than` one which did not after all."""
    context = int(_size(smaller_than) * SMALLER) if smaller_than else config.context_of(model)
    wanted = REPLY_TOKENS.get(stage, REPLY_TOKENS["writer"])  # An owner's engine names its own stages.
    reply = min(config.model_max_tokens or wanted, int(context * MAX_REPLY_SHARE))
    text = (
        prompt
        if isinstance(prompt, str)
        else prompt((context - reply) * BYTES_A_TOKEN - prompting.size(system))
    )
    effort = config.model_reasoning_effort
    sized = ModelRequest(stage, model, system, text, schema, reply, 0, effort, config.model_temperature)
    if config.model_max_tokens:
        return sized if smaller_than else replace(sized, max_tokens=config.model_max_tokens)
    reasoning = REASONING_TOKENS[effort]
    if context != config.context_window_tokens:  # A real limit. The setting is far below a hosted model's.
        reasoning = max(0, min(reasoning, context - _size(sized)))
    return replace(sized, reasoning_tokens=reasoning)


def _size(request: ModelRequest) -> int:
    return prompting.size(request.system + request.prompt) // BYTES_A_TOKEN + request.max_tokens
