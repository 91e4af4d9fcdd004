"""What a record shows only to some of those who may read it: a thread's secret, and text from a prompt."""

import re
from collections.abc import Mapping
from typing import TypeVar

from chat.models import ChatLog, Step, Thread
from observability.extensions import May

TO_SEE_SECRETS = "chat.change_thread"
"""Whoever holds a thread's secret can add a turn to it, which is more than viewing."""
TO_SEE_PROMPTS = "chat.view_recording"

T = TypeVar("T")


def thread_id(thread: Thread, may: May) -> str:
    return thread.name if may(TO_SEE_SECRETS) else thread.label


def opening(error: str) -> str:
    """Such as `writer (MODEL): HTTP 429`. What follows the next colon can quote a prompt."""
    return re.split(r"(?<!\)): ", error, maxsplit=1)[0]


def error(text: str, may: May) -> str:
    return text if may(TO_SEE_PROMPTS) else opening(text)


def steps(turn: ChatLog, may: May) -> list[Step]:
    found = list(turn.steps.all())
    for step in () if may(TO_SEE_PROMPTS) else found:
        step.error, step.details = opening(step.error), without_text(step.details)
    return found


def without_text(details: Mapping[str, T]) -> dict[str, T]:
    """A step's counts and flags. An owner's engine may report a draft as a detail."""
    return {
        name: value for name, value in details.items() if name == "reported_as" or not isinstance(value, str)
    }
