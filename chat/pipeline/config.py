"""The RAG settings, each declared once. The admin form, `askai config` and the docs are made from here."""

import dataclasses
import re
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from msgspec import Meta

from chat.corpus.queries import MAX_TOPICS, Profile
from chat.providers.messages import Effort

T = TypeVar("T")
Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0, le=2_000_000_000)]
Days = Annotated[int, Meta(ge=1, le=36_500)]
Tokens = Annotated[int, Meta(ge=256, le=10_000_000)]
Seconds = Annotated[float, Meta(gt=0, le=600)]
Line = Annotated[str, Meta(max_length=500)]
Text = Annotated[str, Meta(max_length=2000)]
"""The only kind of setting that may have several lines."""


def setting(default: T, group: str, about: str, *, shapes_answers: bool = False) -> T:
    """Declare a setting. Changing one that shapes answers retires the cached ones."""
    metadata = {"group": group, "about": about, "shapes_answers": shapes_answers}
    return dataclasses.field(default=default, metadata=metadata)


def _stage_model(stage: str) -> str:
    return setting("", "Models", f"The model for {stage}. Empty uses `model`.", shapes_answers=True)


def _listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, re.split("[,，、]", text))))


@dataclass(frozen=True)
class RagConfig:
    model: str = setting(
        "",
        "Models",
        "`provider:model`. Empty uses `ASKAI_MODEL`; with neither, answers are quotes.",
        shapes_answers=True,
    )
    planner_model: str = _stage_model("rewriting follow-ups")
    hyde_model: str = _stage_model("HyDE")
    multi_query_model: str = _stage_model("Multi-Query")
    writer_model: str = _stage_model("drafts")
    critic_model: str = _stage_model("judging drafts")
    fallback_model: str = setting("", "Models", "Tried when a stage's own model fails.", shapes_answers=True)
    model_timeout_seconds: Seconds = setting(
        30.0, "Models", "The wait for one reply. Visitors rarely wait longer; slow local models need more."
    )
    model_max_tokens: Annotated[int, Meta(ge=0, le=1_000_000)] = setting(
        0,
        "Models",
        "The limit on each reply, reasoning included. 0 sizes it to the stage and the context.",
        shapes_answers=True,
    )
    model_reasoning_effort: Effort = setting(
        "none",
        "Models",
        "`none`, `minimal`, `low`, `medium` or `high`; `auto` leaves it to the provider."
        " A visitor waits while a model reasons, so the default is as little as the model allows.",
        shapes_answers=True,
    )
    model_temperature: Annotated[float, Meta(ge=0, le=2)] = setting(
        0.2,
        "Models",
        "Low, so that a model keeps to the evidence. Some reasoning models take none.",
        shapes_answers=True,
    )
    ollama_context_tokens: Tokens = setting(
        4096,
        "Models",
        "The context that Ollama gives a model. It cuts a longer prompt without a word,"
        " so raise this only with Ollama's own `OLLAMA_CONTEXT_LENGTH`.",
    )

    pipeline_engine: str = setting(
        "builtin", "Pipeline", "`builtin`, or the dotted path of your own engine.", shapes_answers=True
    )
    hyde_enabled: bool = setting(
        False, "Pipeline", "Also search with an imagined answer. Costs a model call.", shapes_answers=True
    )
    multi_query_enabled: bool = setting(
        False, "Pipeline", "Also search with rewordings. Costs a model call.", shapes_answers=True
    )
    reranker_enabled: bool = setting(
        True, "Pipeline", "Let a local cross-encoder settle close rankings.", shapes_answers=True
    )
    page_index_enabled: bool = setting(
        True, "Pipeline", "Add the sections around a strong hit to the evidence.", shapes_answers=True
    )
    critic_enabled: bool = setting(
        True, "Pipeline", "Have a model judge each draft before it is sent.", shapes_answers=True
    )
    run_timeout_seconds: Seconds = setting(
        120.0, "Pipeline", "A whole run's deadline: time for three drafts and their critiques."
    )

    site_name: Line = setting("", "Site", "What the site is called. Empty uses the name that was detected.")
    site_description: Line = setting("", "Site", "What it is about, in a sentence. Empty uses its own words.")
    site_authors: Line = setting("", "Site", "Who writes it, with commas between. Empty uses those it names.")
    site_topics: Line = setting(
        "",
        "Site",
        "Up to eight main topics, with commas between. Empty uses its categories, tags or sections.",
    )

    instructions: Text = setting(
        "", "Voice", "Tone and house rules for the Writer. Quotes cannot follow them.", shapes_answers=True
    )
    welcome_message: Line = setting("", "Voice", "What the widget opens with, and the reply to a greeting.")
    decline_message: Line = setting("", "Voice", "What is said when the site has no answer.")
    contact_url: Line = setting("", "Voice", "An `http`, `https` or `mailto` link to offer with a decline.")

    semantic_cache_enabled: bool = setting(True, "Cache", "Serve a stored answer to a repeated question.")
    semantic_cache_threshold: Share = setting(
        0.5,
        "Cache",
        "The least cosine similarity at which two questions' meaning is then compared."
        " Low, because that comparison is what keeps near misses out.",
    )
    cache_ttl_hours: Annotated[int, Meta(ge=1, le=87_600)] = setting(
        168, "Cache", "How long an entry lasts. Edits to the site retire it sooner."
    )
    cache_max_entries: Count = setting(100_000, "Cache", "Past this many entries, the oldest are evicted.")

    context_window_tokens: Tokens = setting(
        8192, "Threads", "The context that a thread may fill. Small local models have this much."
    )
    checkpoint_threshold_ratio: Share = setting(
        0.7, "Threads", "The share of that context at which history is folded into a checkpoint."
    )

    visitor_daily_limit: Count = setting(50, "Limits", "Questions for one visitor in a UTC day.")
    daily_token_budget: Count = setting(
        5_000_000,
        "Limits",
        "Model tokens for all visitors and shadow runs in a UTC day, about 1,500 answers."
        " Past it, answers are quotes. 0 lifts the cap.",
    )
    visitor_budget_share: Share = setting(
        0.05, "Limits", "The most of that budget that one visitor's 50 questions may use: about 75 answers."
    )
    evaluation_token_budget: Count = setting(
        0,
        "Limits",
        "A separate daily budget for evaluations, backtests and replays."
        " 0 makes it as large as `daily_token_budget`.",
    )

    shadow_mode_enabled: bool = setting(False, "Shadow runs", "Also answer with the baseline, afterwards.")
    shadow_sample_rate: Share = setting(1.0, "Shadow runs", "The share of runs that get a shadow run.")
    shadow_daily_limit: Count = setting(200, "Shadow runs", "Shadow runs in a UTC day, to cap their cost.")

    langfuse_export_prompts: bool = setting(False, "Records", "Send prompts and drafts to Langfuse too.")
    recording_retention_days: Days = setting(
        30, "Records", "How long a run can be replayed. Recordings are most of the database."
    )
    log_retention_days: Days = setting(
        365, "Records", "How long chat logs, and what hangs on them, are kept."
    )

    def model_for(self, stage: str) -> str:
        return getattr(self, f"{stage}_model", "") or self.model

    def context_of(self, model: str) -> int:
        """The tokens that a prompt and its reply may fill."""
        if model.startswith("ollama:"):
            return min(self.context_window_tokens, self.ollama_context_tokens)
        return self.context_window_tokens

    def profile_over(self, detected: Profile) -> Profile:
        """The site's profile, with what the owner has set in place of what was detected."""
        if not (self.site_name or self.site_description or self.site_authors or self.site_topics):
            return detected
        return dataclasses.replace(
            detected,
            name=self.site_name or detected.name,
            description=self.site_description or detected.description,
            authors=_listed(self.site_authors) or detected.authors,
            topics=_listed(self.site_topics)[:MAX_TOPICS] or detected.topics,
        )

    def answer_shaping(self) -> dict[str, Any]:
        fields = dataclasses.fields(self)
        return {field.name: getattr(self, field.name) for field in fields if field.metadata["shapes_answers"]}
