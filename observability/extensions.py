"""Where other parts add to the console, which imports none of them.

Register from a module that the app's `admin` imports, since Django loads those in every process:

    @extensions.document_sections.add("shadow", permission="shadow.view_shadowrun")
    def shadow_pair(turn: ChatLog, may: May) -> object: ...
"""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

from django.http import HttpRequest
from django.utils.safestring import SafeString

from chat.models import ChatLog

Part = TypeVar("Part")
May = Callable[[str], bool]
"""Whether the reader has a permission: a user's `has_perm`."""


class Registry(Generic[Part]):
    def __init__(self) -> None:
        self._parts: dict[str, tuple[str, Part]] = {}

    def add(self, name: str, *, permission: str = "") -> Callable[[Part], Part]:
        def register(part: Part) -> Part:
            self._parts[name] = permission, part
            return part

        return register

    def names(self) -> list[str]:
        return list(self._parts)

    def allowed(self, may: May) -> dict[str, Part]:
        return {name: part for name, (needed, part) in self._parts.items() if not needed or may(needed)}


@dataclass(frozen=True, slots=True)
class Backlog:
    waiting: int
    oldest: datetime | None = None
    problem: str = ""
    """Why it is not draining, if that is known. The overview shows it as a warning."""
    url: str = ""


run_panels = Registry[Callable[[HttpRequest, ChatLog], SafeString | None]]()
"""HTML for the run page, made with the `panel` tag. The name is its anchor."""

thread_inserts = Registry[Callable[[HttpRequest, Sequence[ChatLog]], Mapping[uuid.UUID, SafeString]]]()
"""HTML to put under turns of a thread page, by turn. It gets all at once, so that queries are few."""

document_sections = Registry[Callable[[ChatLog, May], object]]()
"""A top-level key of the run document: anything that msgspec can encode, or None."""

backlogs = Registry[Callable[[], Backlog | None]]()
"""Later work, for the overview, which shows the name. None if that work is switched off."""
