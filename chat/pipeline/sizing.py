"""How much of a model's context goes to its reply."""

from typing import Any

from chat.pipeline.config import RagConfig
from chat.providers.messages import ModelRequest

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


def reply_tokens(config: RagConfig, stage: str, model: str) -> int:
    wanted = REPLY_TOKENS.get(stage, REPLY_TOKENS["writer"])  # An owner's engine names its own stages.
    return config.model_max_tokens or min(wanted, int(config.context_of(model) * MAX_REPLY_SHARE))


def request(
    config: RagConfig, stage: str, model: str, system: str, prompt: str, schema: dict[str, Any] | None = None
) -> ModelRequest:
    effort = config.model_reasoning_effort
    return ModelRequest(
        stage,
        model,
        system,
        prompt,
        schema,
        max_tokens=reply_tokens(config, stage, model),
        reasoning_tokens=0 if config.model_max_tokens else REASONING_TOKENS[effort],
        reasoning_effort=effort,
        temperature=config.model_temperature,
    )
