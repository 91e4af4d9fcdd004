"""The fixes in force. They are stored with the index's state, and a change moves its version."""

from dataclasses import dataclass

import msgspec

from chat.corpus.models import IndexState
from chat.corpus.queries import Asked


@dataclass(frozen=True, slots=True)
class Answer:
    """For one question and its rewordings: a text to reply with, or else a page to answer from."""

    fix: int
    asked: Asked
    text: str = ""
    urls: tuple[str, ...] = ()
    """The pages that the text links to, or the address of the one `Place`."""


@dataclass(frozen=True, slots=True)
class Synonym:
    fix: int
    word: str
    """As visitors write it."""
    means: str
    """As the site does."""


@dataclass(frozen=True, slots=True)
class Exclusion:
    fix: int
    url: str
    """A page, its `#section`, or with a `*` at the end every page whose address starts so."""

    def covers(self, url: str, anchor: str = "") -> bool:
        if self.url.endswith("*"):
            return url.startswith(self.url[:-1])
        return self.url in (url, f"{url}#{anchor}")


@dataclass(frozen=True, slots=True)
class Rules:
    """Each kind has its newest first."""

    answers: tuple[Answer, ...] = ()
    synonyms: tuple[Synonym, ...] = ()
    exclusions: tuple[Exclusion, ...] = ()

    def excludes(self, url: str, anchor: str = "") -> bool:
        return any(exclusion.covers(url, anchor) for exclusion in self.exclusions)


def stored() -> Rules:
    """For code that is not on the event loop."""
    return msgspec.convert(IndexState.objects.values_list("fixes", flat=True).first() or {}, Rules)


def publish(state: IndexState, rules: Rules) -> None:
    """The new version makes the cache check each entry again, as it does after a sync."""
    if rules != msgspec.convert(state.fixes, Rules):
        state.fixes, state.version = msgspec.to_builtins(rules), state.version + 1
