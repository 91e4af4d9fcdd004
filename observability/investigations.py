"""Queueing a replay or a diagnosis from the console, and running it on a worker."""

import msgspec

from chat.corpus.queries import Hit
from chat.models import ChatLog
from observability import jobs
from observability.diagnosis import earlier
from observability.diagnosis.diagnose import diagnose
from observability.diagnosis.report import Diagnosis
from observability.expectations import Expectation
from observability.fixes.trials import Findings, Trial, carry_out
from observability.models import Investigation
from observability.replay.turns import Changes, Replay, replay

MAX_ATTEMPTS = 3


def queue(turn: ChatLog, options: Changes | Expectation | Trial) -> Investigation:
    """`Changes` asks for a replay, and an `Expectation`, which may be empty, for a diagnosis."""
    kinds = {Changes: Investigation.Kind.REPLAY, Trial: Investigation.Kind.TRIAL}
    kind = kinds.get(type(options), Investigation.Kind.DIAGNOSIS)
    return Investigation.objects.create(turn=turn, kind=kind, options=msgspec.to_builtins(options))


def diagnose_now(turn: ChatLog, expected: Expectation) -> Diagnosis:
    """For a caller that waits. The report is kept, so that its passages can be picked by their numbers."""
    report = diagnose(turn, expected)
    keep(turn, expected, report)
    return report


def keep(turn: ChatLog, options: Expectation | Trial, report: Diagnosis | Findings) -> Investigation:
    """Store what was carried out without a worker."""
    return turn.investigations.create(
        kind=Investigation.Kind.TRIAL if isinstance(options, Trial) else Investigation.Kind.DIAGNOSIS,
        options=msgspec.to_builtins(options),
        status=Investigation.Status.DONE,
        report=msgspec.to_builtins(report),
    )


def last_offered(turn: ChatLog) -> tuple[Hit, ...]:
    return earlier.passages(turn)


def report_of(investigation: Investigation) -> Replay | Diagnosis | Findings | None:
    if investigation.report is None:
        return None
    if investigation.kind == Investigation.Kind.REPLAY:
        return msgspec.convert(investigation.report, Replay)
    if investigation.kind == Investigation.Kind.TRIAL:
        return msgspec.convert(investigation.report, Findings)
    return msgspec.convert(investigation.report, Diagnosis)


def run_pending() -> None:
    rows = Investigation.objects.select_related("turn")
    jobs.run_pending(rows, _run, attempts=MAX_ATTEMPTS, why_field="error")


def _run(investigation: Investigation) -> None:
    turn, options = investigation.turn, investigation.options
    report: Replay | Diagnosis | Findings
    if investigation.kind == Investigation.Kind.REPLAY:
        report = replay(turn, msgspec.convert(options, Changes))
    elif investigation.kind == Investigation.Kind.TRIAL:
        report = carry_out(turn, msgspec.convert(options, Trial))
    else:
        report = diagnose(turn, msgspec.convert(options, Expectation))
    row = Investigation.objects.filter(pk=investigation.pk)
    row.update(status=Investigation.Status.DONE, report=msgspec.to_builtins(report))
