"""A run as values: what goes in, what happens on the way, and what comes out."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from typing import Generic, Literal, TypeVar

from chat.corpus.queries import (
    CatalogueRequest,
    CatalogueResult,
    Hit,
    PageRef,
    Profile,
    QuoteRequest,
    QuoteResult,
    Ruling,
    SearchRequest,
    SearchResult,
)
from chat.pipeline.config import RagConfig
from chat.providers.errors import TOO_LONG
from chat.providers.messages import ModelReply, ModelRequest, Usage

Request = TypeVar("Request")
Reply = TypeVar("Reply")

STAGES = ("Planner", "Research", "Writer", "Validation", "Critic")
RECORDING_VERSION = 1


class Outcome(StrEnum):
    ANSWERED = "answered"
    QUOTED = "quoted"
    DECLINED = "declined"
    DEGRADED = "degraded"
    SMALL_TALK = "small_talk"


@dataclass(frozen=True, slots=True)
class Focus:
    """What a thread is about, as of one of its turns."""

    questions: tuple[str, ...] = ()
    """Those on the present subject, latest first."""
    pages: tuple[str, ...] = ()
    """The URLs that were last cited."""
    passage: str = ""
    """The hash of the passage that "tell me more" goes on from."""
    listed: tuple[str, ...] = ()
    """The URLs that "the second one" picks from."""
    listing: CatalogueRequest | None = None
    """The rest of the list, if the last answer was one."""
    at: str = ""
    """The URL of the page that the visitor was on."""


@dataclass(frozen=True, slots=True)
class PastTurn:
    trace_id: str
    question: str
    standalone_question: str
    answer: str
    gaps: tuple[str, ...] = ()
    focus: Focus | None = None


@dataclass(frozen=True, slots=True)
class History:
    """A thread as one run saw it: the latest checkpoint, then the turns that it does not cover."""

    checkpoint_id: str | None = None
    summary: tuple[str, ...] = ()
    """From the checkpoint: earlier questions, oldest first."""
    turns: tuple[PastTurn, ...] = ()
    """The checkpoint's own last turn, if there is one, comes first."""

    @property
    def focus(self) -> Focus:
        """A turn that stored none, such as one of an owner's engine, leaves its question as the subject."""
        if not self.turns:
            return Focus()
        return self.turns[-1].focus or Focus((self.turns[-1].standalone_question,))


@dataclass(frozen=True, slots=True)
class RunInput:
    question: str
    config: RagConfig
    history: History = History()
    page: PageRef | None = None
    """The indexed page that the visitor is on."""
    today: date | None = None
    profile: Profile = Profile()
    ruling: Ruling | None = None
    """Of the owner's fix for this question, if there is one."""


@dataclass(frozen=True, slots=True)
class Critique:
    confidence: float
    answer_relevance: float
    intent_alignment: float
    drift_detected: bool
    ungrounded_claims: tuple[str, ...]
    gaps: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Draft:
    text: str
    problems: tuple[str, ...] = ()
    """Why it was rejected; empty if it was accepted."""
    rejected_by: Literal["", "Validation", "Critic"] = ""
    critique: Critique | None = None


@dataclass(frozen=True, slots=True)
class RunResult:
    answer: str
    outcome: Outcome
    standalone_question: str
    sources: tuple[PageRef, ...] = ()
    related: tuple[PageRef, ...] = ()
    evidence: tuple[Hit, ...] = ()
    critique: Critique | None = None
    """Of the answer that was sent. None where nothing judged it."""
    focus: Focus | None = None

    @property
    def confidence(self) -> float | None:
        return self.critique.confidence if self.critique else None

    @property
    def gaps(self) -> tuple[str, ...]:
        return self.critique.gaps if self.critique else ()


Detail = str | int | float | bool | None


@dataclass(frozen=True, slots=True)
class StepReport:
    name: str
    start_ms: float
    """Since the run began."""
    duration_ms: float
    status: Literal["completed", "failed", "cancelled", "unknown"] = "completed"
    mapping: Literal["mapped", "fallback", "unobserved"] = "mapped"
    """`mapped` was named and timed; `fallback` was matched by order or timed by inference."""
    details: dict[str, Detail] = field(default_factory=dict)
    """Counts and flags are streamed to the visitor. Text is not."""
    error: str = ""
    """For staff only."""


@dataclass(frozen=True, slots=True)
class Call(Generic[Request, Reply]):
    """One use of a port. It has neither reply nor error if the run ended first."""

    request: Request
    start_ms: float
    duration_ms: float = 0
    reply: Reply | None = None
    error: str = ""


@dataclass(slots=True)
class Run:
    """Everything about one run, filled in as it goes. Stored as JSON, it is the run's recording."""

    input: RunInput
    index_version: int
    version: int = RECORDING_VERSION
    steps: list[StepReport] = field(default_factory=list)
    model_calls: list[Call[ModelRequest, ModelReply]] = field(default_factory=list)
    searches: list[Call[SearchRequest, SearchResult]] = field(default_factory=list)
    catalogues: list[Call[CatalogueRequest, CatalogueResult]] = field(default_factory=list)
    quotations: list[Call[QuoteRequest, QuoteResult]] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    result: RunResult | None = None
    """None if the run failed or was abandoned."""
    duration_ms: float = 0

    @property
    def usage(self) -> Usage:
        usages = [call.reply.usage for call in self.model_calls if call.reply]
        return Usage(sum(usage.input for usage in usages), sum(usage.output for usage in usages))

    @property
    def fixes(self) -> list[int]:
        """The owner's fixes that shaped it."""
        replies = [*(call.reply for call in self.searches), *(call.reply for call in self.catalogues)]
        used = {fix for reply in replies if reply for fix in reply.fixes}
        ruling = self.input.ruling
        return sorted(used | {ruling.fix} if ruling and ruling.answer else used)

    @property
    def failures(self) -> list[str]:
        """What failed in the ports on the way, whether or not the run got round it."""
        failed = [
            _failure(call, call.error)
            for call in self.model_calls
            if call.error and not self._was_shortened(call)
        ]
        replies = [
            *(call.reply for call in self.searches),
            *(call.reply for call in self.catalogues),
            *(call.reply for call in self.quotations),
        ]
        return failed + [failure for reply in replies if reply for failure in reply.failures]

    @property
    def retried(self) -> list[str]:
        """The failures that asking the same model again made good. They cost the answer nothing but time."""
        shortened = [_failure(call, call.error) for call in self.model_calls if self._was_shortened(call)]
        return shortened + [
            _failure(c, error) for c in self.model_calls if c.reply for error in c.reply.retried
        ]

    def _was_shortened(self, call: Call[ModelRequest, ModelReply]) -> bool:
        asked = call.request.stage, call.request.model
        return call.error.startswith(TOO_LONG) and any(
            later.reply
            and later.start_ms > call.start_ms
            and (later.request.stage, later.request.model) == asked
            for later in self.model_calls
        )


def _failure(call: Call[ModelRequest, ModelReply], error: str) -> str:
    return f"{call.request.stage} ({call.request.model}): {error}"
