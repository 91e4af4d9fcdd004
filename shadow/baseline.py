"""The plain configuration that shadow runs and evaluations are compared with."""

from dataclasses import replace

from chat.pipeline.config import RagConfig


def baseline_of(config: RagConfig) -> RagConfig:
    """The same models and engine, with every research option and the Critic off."""
    return replace(
        config,
        hyde_enabled=False,
        multi_query_enabled=False,
        reranker_enabled=False,
        critic_enabled=False,
        page_index_enabled=False,
    )
