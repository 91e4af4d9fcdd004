"""A dataset: questions, and what their answers must be like."""

import hashlib
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field

import msgspec

from chat.terminal import CONTROL
from chat.turn.refusals import RefusalError
from chat.turn.request import TurnRequest

MAX_EARLIER_QUESTIONS = 50


class EvaluationError(Exception):
    """An evaluation cannot be made. The message is fit to print."""


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    question: str
    history: tuple[str, ...] = ()
    """Questions that are asked first, on the same thread. Their answers are not scored."""
    expected_pages: tuple[str, ...] = ()
    """Any one of them will do."""
    answers: tuple[str, ...] = ()
    """Any one of them will do."""
    required_text: tuple[str, ...] = ()
    forbidden_text: tuple[str, ...] = ()
    must_decline: bool = False
    lang: str = ""
    page_url: str = ""
    """The page that the visitor is on, for the earlier questions too."""

    @property
    def expects_something(self) -> bool:
        return any(
            (self.expected_pages, self.answers, self.required_text, self.forbidden_text, self.must_decline)
        )

    def check(self) -> None:
        """Raises `ValueError` if it cannot be asked, or if no answer could pass it."""
        if len(self.history) > MAX_EARLIER_QUESTIONS:
            raise ValueError(f"A case may have at most {MAX_EARLIER_QUESTIONS} earlier questions.")
        for question in (*self.history, self.question):
            try:
                TurnRequest(question)
            except RefusalError as refusal:
                raise ValueError(f"The question cannot be asked: {refusal}") from None
        for text in (*self.expected_pages, *self.answers, *self.required_text, *self.forbidden_text):
            if CONTROL.search(text):  # It would never be found, and forbidden text would always pass.
                raise ValueError(f"{text[:60]!r} has a control character.")
        if self.must_decline and (self.expected_pages or self.answers):
            raise ValueError("A question that must be declined cannot also expect a page or an answer.")
        if both := set(self.required_text) & set(self.forbidden_text):
            raise ValueError(f"{min(both)!r} is both required and forbidden.")


@dataclass(frozen=True, slots=True)
class Dataset:
    name: str
    cases: tuple[Case, ...]
    warnings: tuple[str, ...] = ()
    origins: Mapping[str, uuid.UUID] = field(default_factory=dict)
    """By case id, the key of the thread that the case was made from."""

    @property
    def hash(self) -> str:
        """Of the cases, so the same whichever format they were read from."""
        return hashlib.sha256(msgspec.json.encode(self.cases)).hexdigest()
