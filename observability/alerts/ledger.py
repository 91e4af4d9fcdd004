"""What has broken, who has been told, and what is still to be sent. Times are Unix seconds."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from django.conf import settings

from observability.alerts.conditions import Trouble

logger = logging.getLogger(__name__)

CONFIRM_SECONDS = 8
"""A trouble must last until the next look, which a restart of Postgres does not."""
CALM_SECONDS, CALM_GROWTH = 25, 4
"""How long it must be gone to have recovered. Each relapse multiplies that, up to `RELAPSE_SECONDS`."""
RELAPSE_SECONDS = 3600
LONGEST_RETRY_SECONDS = 600
GIVE_UP_SECONDS = 24 * 3600
MAX_LETTERS = 50


@dataclass(frozen=True, slots=True)
class Message:
    kind: Literal["failure", "success", "info"]
    title: str
    body: str


@dataclass(slots=True)
class Letter:
    destination: str
    message: Message
    written: float
    due: float = 0


@dataclass(slots=True)
class Entry:
    condition: str
    trouble: Trouble
    broken: bool = False
    changing_since: float | None = None
    """Since when every look has disagreed with `broken`."""
    calm_seconds: float = CALM_SECONDS
    recovered_at: float | None = None
    told: set[str] = field(default_factory=set)
    """The destinations whose latest letter says that it is broken."""

    def settles(self, present: bool, now: float) -> bool:
        """Take one look's finding, and say whether that has changed `broken`."""
        if present == self.broken:
            self.changing_since = None
            return False
        if self.changing_since is None:
            self.changing_since = now
        if now - self.changing_since < (CONFIRM_SECONDS if present else self.calm_seconds):
            return False
        self.broken, self.changing_since = present, None
        if not present:
            self.recovered_at = now
        elif self.recovered_at:
            self.calm_seconds = min(CALM_GROWTH * self.calm_seconds, RELAPSE_SECONDS)
        return True

    def recovers_soon(self, now: float) -> bool:
        since = self.changing_since
        return self.broken and since is not None and since + self.calm_seconds - now <= CALM_SECONDS

    def matters(self, now: float) -> bool:
        may_relapse = self.recovered_at is not None and now - self.recovered_at < RELAPSE_SECONDS
        return self.broken or self.changing_since is not None or may_relapse


@dataclass(slots=True)
class Ledger:
    entries: dict[str, Entry] = field(default_factory=dict)
    outbox: list[Letter] = field(default_factory=list)

    def note(self, found: Mapping[str, list[Trouble]], destinations: Iterable[str], now: float) -> None:
        """Take one look's findings, log what has broken or recovered, and write the letters that say so."""
        present = {trouble.recovery: (name, trouble) for name in found for trouble in found[name]}
        for key, (name, trouble) in present.items():
            self.entries.setdefault(key, Entry(name, trouble)).trouble = replace(trouble, error="")
        for key, entry in self.entries.items():
            if entry.condition in found and entry.settles(key in present, now):
                if entry.broken:
                    logger.warning("Alert %s: %s", *present[key])
                else:
                    logger.info("Recovered %s: %s", entry.condition, entry.trouble.recovery)
        for destination in destinations:
            self._write_to(destination, now)
        self.entries = {key: entry for key, entry in self.entries.items() if entry.matters(now)}
        self.outbox = [each for each in self.outbox if now - each.written < GIVE_UP_SECONDS][-MAX_LETTERS:]

    def post(self, destination: str, send: Callable[[Message], bool], now: float) -> None:
        """Send its letters in order. One that fails holds up the rest, for twice as long each time."""
        for letter in [each for each in self.outbox if each.destination == destination]:
            if now < letter.due:
                return
            if not send(letter.message):
                letter.due = now + min(now - letter.written, LONGEST_RETRY_SECONDS)
                return
            self.outbox.remove(letter)

    def _write_to(self, destination: str, now: float) -> None:
        """Troubles that come or go together, as a full disk and its Postgres do, share one letter."""
        news = [entry for entry in self.entries.values() if entry.broken != (destination in entry.told)]
        if any(entry.recovers_soon(now) for entry in self.entries.values()):
            news = [entry for entry in news if entry.broken]
        for entry in news:
            entry.told ^= {destination}
        if over := [entry.trouble for entry in news if not entry.broken]:
            message = _message("success", [(each.recovery, _link(each)) for each in over])
            self.outbox.append(Letter(destination, message, now))
        if broken := [entry.trouble for entry in news if entry.broken]:
            message = _message("failure", [(each.headline, each.advice, _link(each)) for each in broken])
            self.outbox.append(Letter(destination, message, now))


def _link(trouble: Trouble) -> str:
    return settings.ASKAI_PUBLIC_URL + trouble.path


def _message(kind: Literal["failure", "success"], items: Sequence[Sequence[str]]) -> Message:
    """Each item is a headline and the lines under it. The first headline is the title."""
    (headline, *lines), *others = dict.fromkeys(items)
    return Message(kind, f"Ask AI: {headline}", "\n\n".join(map("\n".join, (lines, *others))))
