"""What a diagnosis says."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Literal

from chat.corpus.queries import Hit

REPORT_VERSION = 2

Layer = Literal["chat log", "cache", "recording", "today's index", "source", "rerun"]


class Cause(StrEnum):
    CACHE = auto()
    FIX = auto()
    INTENT = auto()
    SPELLING = auto()
    HISTORY = auto()
    CURRENT_PAGE = auto()
    CONTENT_CHANGED = auto()
    NOT_SYNCED = auto()
    LEFT_OUT = auto()
    CONTENT_GAP = auto()
    RETRIEVAL = auto()
    RANKING = auto()
    UNSURE = auto()
    QUOTE = auto()
    WRITER = auto()
    GATE = auto()
    PROVIDER = auto()
    UNDETERMINED = auto()


class Action(StrEnum):
    """What follows a diagnosis. The admin makes a button of it, and the terminal a command."""

    NONE = auto()
    PICK = auto()
    FIX = auto()
    REPLAY = auto()
    DOCTOR = auto()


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
    """In words that fit both the admin and the terminal."""
    action: Action = Action.NONE
    page: str = ""
    """The URL of the page or the section that a fix should prefer."""
    passages: tuple[Hit, ...] = ()
    """The likeliest, to pick from, unless one has been picked or found."""
    version: int = REPORT_VERSION
