"""Queueing a replay or a diagnosis from the console, and running it on a worker."""

import logging

import msgspec

from chat.corpus.queries import Hit
from chat.models import ChatLog
from chat.pipeline.ports import describe
from chat.runtime import locks
from observability.diagnosis.diagnose import diagnose
from observability.diagnosis.report import Diagnosis
from observability.expectations import Expectation
from observability.fixes.trials import Findings, Trial, carry_out
from observability.models import Investigation
from observability.replay.turns import Changes, Replay, replay

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = (
    3  # A worker that dies leaves its row pending. One that always kills it must not block the rest.
)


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
    """The passages of the latest diagnosis that offered any."""
    offers = turn.investigations.filter(report__passages__0__isnull=False)
    report = offers.values_list("report", flat=True).first()
    return msgspec.convert(report, Diagnosis).passages if report else ()


def report_of(investigation: Investigation) -> Replay | Diagnosis | Findings | None:
    if investigation.report is None:
        return None
    if investigation.kind == Investigation.Kind.REPLAY:
        return msgspec.convert(investigation.report, Replay)
    if investigation.kind == Investigation.Kind.TRIAL:
        return msgspec.convert(investigation.report, Findings)
    return msgspec.convert(investigation.report, Diagnosis)


def run_pending() -> None:
    pending = Investigation.objects.filter(status=Investigation.Status.PENDING).select_related("turn")
    with locks.exclusive("investigations") as held:
        while held and (investigation := pending.last()):
            _run(investigation)


def _run(investigation: Investigation) -> None:
    row = Investigation.objects.filter(pk=investigation.pk)
    if investigation.attempts >= MAX_ATTEMPTS:
        row.update(status=Investigation.Status.FAILED, error="The worker stopped each time that it tried.")
        return
    row.update(attempts=investigation.attempts + 1)
    try:
        report: Replay | Diagnosis | Findings
        if investigation.kind == Investigation.Kind.REPLAY:
            report = replay(investigation.turn, msgspec.convert(investigation.options, Changes))
        elif investigation.kind == Investigation.Kind.TRIAL:
            report = carry_out(investigation.turn, msgspec.convert(investigation.options, Trial))
        else:
            report = diagnose(investigation.turn, msgspec.convert(investigation.options, Expectation))
    except Exception as error:
        logger.exception("%s failed", investigation)
        row.update(status=Investigation.Status.FAILED, error=describe(error))
    else:
        row.update(status=Investigation.Status.DONE, report=msgspec.to_builtins(report))
