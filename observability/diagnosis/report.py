"""What a diagnosis says."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

REPORT_VERSION = 1

Layer = Literal["chat log", "cache", "recording", "today's index", "rerun"]


class Cause(StrEnum):
    CACHE = "cache"
    HISTORY = "history"
    CONTENT_CHANGED = "content_changed"
    CONTENT_GAP = "content_gap"
    RETRIEVAL = "retrieval"
    RANKING = "ranking"
    WRITER = "writer"
    GATE = "gate"
    PROVIDER = "provider"
    UNDETERMINED = "undetermined"


NEXT_STEPS = {
    Cause.CACHE: "Evict the entry, from this run's page in the admin. Then ask again.",
    Cause.HISTORY: (
        "A new thread gets the right answer. To mend follow-ups, set a stronger `planner_model`, and prove it"
        " with `askai replay_thread --live`."
    ),
    Cause.CONTENT_CHANGED: "The site has changed since. `askai replay_thread --live` shows today's answer.",
    Cause.CONTENT_GAP: (
        "Write it. If it is written, expect the page's own words, and see whether the page was left out."
    ),
    Cause.RETRIEVAL: (
        "Use the visitor's words in the page's title, headings or description, or try"
        " `askai replay_thread --set multi_query_enabled=true`."
    ),
    Cause.RANKING: (
        "Put the question's words in the passage's heading, or try the other value of `reranker_enabled` with"
        " `askai replay_thread --set`."
    ),
    Cause.WRITER: "Try a stronger model with `askai replay_thread --set writer_model=...`.",
    Cause.GATE: (
        "Read why the draft was rejected. Try another `critic_model` or, for Validation, `writer_model` with"
        " `askai replay_thread --set`."
    ),
    Cause.PROVIDER: "Run `askai doctor` to try each model. A `fallback_model` covers the next outage.",
    Cause.UNDETERMINED: "Say what the answer should have had, with `--expect-page` and `--expect-text`.",
}


@dataclass(frozen=True, slots=True)
class Finding:
    layer: Layer
    """Where the fact comes from."""
    fact: str


@dataclass(frozen=True, slots=True)
class Diagnosis:
    trace_id: str
    cause: Cause
    evidence: tuple[Finding, ...]
    next_step: str
    version: int = REPORT_VERSION
