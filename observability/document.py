"""The run document: all that is known of one turn, as versioned JSON."""

import uuid
from datetime import datetime
from typing import Annotated, Any, Literal, Self

import msgspec
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer

from chat.models import ChatLog, Recording
from chat.terminal import inert_json
from observability import disclosure, extensions, lookup, recordings, understanding
from observability.layers import LAYERS, Layer

Hex = Annotated[uuid.UUID, PlainSerializer(lambda key: key.hex, str)]
_LAYER_OF = {
    "answer": "stream",
    "steps": "log",
    "cache": "cache",
    "checkpoints": "checkpoint",
    "recording": "recording",
    "understanding": "recording",
    "shadow": "shadow",
}


class _Part(BaseModel):
    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)


class ThreadPart(_Part):
    id: str = Field(validation_alias="name")
    """If it is a secret, and the reader may not change threads, this is the key."""
    key: Hex = Field(validation_alias="pk")
    by_staff: bool
    forked_from: Hex | None = Field(validation_alias="forked_from_id")


class StepPart(_Part):
    name: str
    status: str
    mapping: str
    start_ms: float
    duration_ms: float
    details: dict[str, Any]
    error: str


class CachePart(_Part):
    entry: Hex = Field(validation_alias="cache_entry_id")
    written_by: Hex = Field(validation_alias="cached_from_id")
    """The trace id of the run that wrote the answer."""
    similarity: float | None = Field(validation_alias="cache_similarity")
    shared: bool
    """That run was still under way, and this turn waited for it."""


class CheckpointPart(_Part):
    id: Hex
    through: int
    summary: list[str]
    question: str
    standalone_question: str
    answer: str
    gaps: list[str]
    estimated_tokens: int


class RunSummary(_Part):
    trace_id: str
    thread: ThreadPart
    position: int | None
    created_at: datetime
    scope: str
    api_key: str
    """The name of the key that it was asked with, if any."""
    status: str
    outcome: str
    cached: bool
    question: str
    duration_ms: float | None

    @classmethod
    def of(cls, turn: ChatLog, may: extensions.May) -> Self:
        part = cls.model_validate(turn)
        part.thread.id = disclosure.thread_id(turn.thread, may)
        return part


class _Log(RunSummary):
    page_url: str
    """The indexed page that the visitor was on, if any."""
    standalone_question: str
    answer: str
    sources: list[dict[str, str]]
    related: list[dict[str, str]]
    confidence: float | None
    answer_relevance: float | None
    intent_alignment: float | None
    drift_detected: bool | None
    gaps: list[str]
    error: str
    engine: str
    cache_mode: str
    index_version: int
    input_turns: list[str]
    evidence_count: int
    input_tokens: int
    output_tokens: int
    provider_failures: int


class _Versioned(_Part):
    version: Literal[1] = 1
    """Moves when a key is removed or changes its meaning."""


class RunDocument(_Log, _Versioned):
    """Other parts add keys of their own, such as `shadow` and `feedback`."""

    model_config = ConfigDict(extra="allow")

    steps: list[StepPart]
    cache: CachePart | None
    """Set on a cache hit."""
    checkpoints: dict[Literal["read", "written"], CheckpointPart | None] | None
    recording: dict[str, Any] | None
    """Settings, history, searches, prompts, replies and drafts."""
    understanding: dict[str, Any] | None
    """The intent, the focus, each search's lean, odds and corrections, and a list's filters."""
    notes: list[str]
    """Why something is missing."""
    layers: dict[str, Layer]
    """What each key can and cannot prove."""


def build(turn: ChatLog, may: extensions.May = lambda permission: True) -> RunDocument:
    """A part that the reader has no permission for is null, with a note."""
    allowed = extensions.document_sections.allowed(may)
    sections = {name: msgspec.to_builtins(read(turn, may)) for name, read in allowed.items()}
    if may("chat.view_checkpoint"):
        sections["checkpoints"] = lookup.checkpoints_of(turn)
    if may("chat.view_recording"):
        sections["recording"] = Recording.objects.filter(turn=turn).values_list("data", flat=True).first()
    names = ("checkpoints", "recording", *extensions.document_sections.names())
    notes = [f"You have no permission to view `{name}`." for name in names if name not in sections]
    if turn.cached or sections.get("recording", ...) is None:
        notes.append(recordings.why_missing(turn))
    return RunDocument.model_validate(
        dict(_Log.of(turn, may))
        | {
            "error": disclosure.error(turn.error, may),
            "steps": disclosure.steps(turn, may),
            "cache": turn if turn.cached else None,
            "understanding": _understanding(sections.get("recording")),
            "notes": notes,
            "layers": {key: LAYERS[layer] for key, layer in _LAYER_OF.items()},
        }
        | dict.fromkeys(names)
        | sections
    )


def _understanding(recording: dict[str, Any] | None) -> object:
    try:
        return msgspec.to_builtins(understanding.of(Recording(data=recording).load()))
    except msgspec.ValidationError:  # There is none, or it is of a later version. Its own key shows which.
        return None


def as_text(document: RunDocument) -> str:
    """JSON with readable Chinese, in which no character can drive a terminal."""
    return inert_json(document.model_dump_json(indent=2))
