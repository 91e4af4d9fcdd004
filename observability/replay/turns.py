"""Replaying a turn, and saying how the result compares with what the visitor received."""

import dataclasses
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from chat.models import ChatLog
from chat.pipeline.run import History
from chat.runtime import loop
from chat.turn import saved_settings
from observability.replay import rerun, subject
from observability.replay.recorded import Divergence, calls_of, diff
from observability.replay.rerun import Rerun
from observability.replay.subject import Subject

REPORT_VERSION = 1


class Verdict(StrEnum):
    IDENTICAL = "identical"
    DIFFERS = "differs"
    DIVERGED = "diverged"  # The code asks for something that the recording does not hold.
    UNAVAILABLE = "unavailable"  # There is no recording, or a live model failed.
    SKIPPED = "skipped"  # The visitor received nothing, and nothing was recorded.


@dataclass(frozen=True, slots=True)
class Changes:
    live: bool = False
    without_history: bool = False
    settings: dict[str, Any] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.live or self.without_history or bool(self.settings)


@dataclass(frozen=True, slots=True)
class Replay:
    trace_id: str
    question: str
    verdict: Verdict
    recorded_answer: str
    recorded_outcome: str
    answer: str = ""
    outcome: str = ""
    diff: str = ""
    divergence: Divergence | None = None
    live_calls: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    version: int = REPORT_VERSION


def replay(log: ChatLog, changes: Changes) -> Replay:
    """Touches no cache entry, quota or thread."""
    turn = subject.load(log)
    return loop.wait(_with_changes(turn, changes) if changes else _exactly(turn))


async def _exactly(turn: Subject) -> Replay:
    log = turn.log
    if turn.run is None:
        if log.status != ChatLog.Status.COMPLETED:
            return _report(log, Verdict.SKIPPED, notes=(f"The turn is {log.status}, and has no recording.",))
        note = "Its recording was pruned or erased. A live replay needs none."
        return _report(log, Verdict.UNAVAILABLE, notes=(note,))
    again = await rerun.exactly(turn.run)
    divergence, notes = again.ports.divergence(), []
    if log.cached_from_id:
        notes.append(f"A cache hit: what was replayed is the run that wrote it, {log.cached_from_id.hex}.")
    if turn.run.result is None and again.run.result is None and again.ports.exhausted:
        notes.append(f"The turn was {log.status}, and the replay ends after the same calls.")
        return _report(log, Verdict.IDENTICAL, notes=tuple(notes))
    if divergence and again.run.result is None:
        return _report(log, Verdict.DIVERGED, divergence=divergence, notes=tuple(notes))
    return _compared(log, again, notes, divergence)


async def _with_changes(turn: Subject, changes: Changes) -> Replay:
    today = await saved_settings.current()
    config = rerun.with_models_of(turn.input.config, today) if changes.live else turn.input.config
    config = dataclasses.replace(config, **changes.settings)
    history = History() if changes.without_history else turn.input.history
    keeping = calls_of(turn.run) if turn.run and not changes.live else []
    again = await rerun.changed(dataclasses.replace(turn.input, config=config, history=history), keeping)
    notes = [f"It failed on the way: {failure}" for failure in again.run.failures]
    was = config.answer_shaping()
    drift = [
        f"{k}={v}" for k, v in today.answer_shaping().items() if v != was[k] and k not in changes.settings
    ]
    if drift:
        notes.append(f"It ran with its own settings. Today's differ: {' '.join(drift)}.")
    report = _compared(turn.log, again, notes)
    outage = set(again.run.failures) - set(turn.run.failures if keeping and turn.run else ())
    return dataclasses.replace(report, verdict=Verdict.UNAVAILABLE) if outage else report


def _compared(log: ChatLog, again: Rerun, notes: list[str], divergence: Divergence | None = None) -> Replay:
    result = again.run.result
    answer, outcome = (result.answer, result.outcome.value) if result else ("", "failed")
    is_same = answer == log.answer if result else _failed_alike(log, again.error)
    failed = "The replay failed as the turn did" if is_same else "The replay failed"
    return _report(
        log,
        Verdict.IDENTICAL if is_same else Verdict.DIFFERS,
        answer=answer,
        outcome=outcome,
        diff=diff(log.answer, answer),
        divergence=divergence,
        live_calls=tuple(again.ports.live_calls),
        notes=(*notes, f"{failed}: {again.error}") if again.error else tuple(notes),
    )


def _failed_alike(log: ChatLog, error: str) -> bool:
    return log.error.startswith(TimeoutError.__name__) if error == rerun.OVERDUE else log.error == error


def _report(log: ChatLog, verdict: Verdict, **found: Any) -> Replay:
    return Replay(log.trace_id, log.question, verdict, log.answer, log.outcome or log.status, **found)
