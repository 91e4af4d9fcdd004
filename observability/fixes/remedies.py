"""What can be done about a wrong answer."""

from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import Any, Self

import msgspec

from chat.corpus.fixes.rules import Answer, Exclusion, Rules, Synonym
from chat.corpus.queries import Asked
from chat.pipeline.config import RagConfig
from observability.models import Fix

UNSAVED = -1
"""The id of a fix while it is only tried."""


class Kind(StrEnum):
    PAGE = auto()
    ANSWER = auto()
    SYNONYM = auto()
    EXCLUDE = auto()
    SETTING = auto()
    EVICT = auto()
    SYNC = auto()


@dataclass(frozen=True, slots=True)
class Remedy:
    kind: Kind
    asked: Asked
    urls: tuple[str, ...] = ()
    """The page to prefer, what to exclude, or the pages that a written answer links to."""
    text: str = ""
    """A written answer, or the visitors' word of a synonym."""
    means: str = ""
    settings: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, fix: Fix) -> Self:
        return msgspec.convert(fix.remedy, cls)

    @property
    def description(self) -> str:
        match self.kind:
            case Kind.PAGE:
                return f"Prefer {self.urls[0]}"
            case Kind.ANSWER:
                return "Reply with a written answer"
            case Kind.SYNONYM:
                return f"Read “{self.text}” as “{self.means}”"
            case Kind.EXCLUDE:
                return f"Exclude {self.urls[0]}"
            case Kind.SETTING:
                return f"Set {self.value}"
            case Kind.EVICT:
                return "Evict the cached answer"
            case Kind.SYNC:
                return "Sync the sources now"

    @property
    def value(self) -> str:
        """As an owner would type it."""
        if self.kind is Kind.SYNONYM:
            return f"{self.text}={self.means}"
        changes = (f"{k}={str(v).lower() if isinstance(v, bool) else v}" for k, v in self.settings.items())
        return self.text or " ".join((*self.urls, *changes))

    @property
    def wording(self) -> str:
        asked = self.asked
        where, subject = "on" if asked.page else "after", asked.about or asked.after
        return f"{asked.question} ({where} “{subject}”)" if subject else asked.question

    def added_to(self, rules: Rules, fix: int = UNSAVED) -> Rules:
        match self.kind:
            case Kind.PAGE | Kind.ANSWER:
                return replace(rules, answers=(Answer(fix, self.asked, self.text, self.urls), *rules.answers))
            case Kind.SYNONYM:
                return replace(rules, synonyms=(Synonym(fix, self.text, self.means), *rules.synonyms))
            case Kind.EXCLUDE:
                return replace(rules, exclusions=(Exclusion(fix, self.urls[0]), *rules.exclusions))
        return rules

    def applied_to(self, config: RagConfig) -> RagConfig:
        return replace(config, **self.settings)
