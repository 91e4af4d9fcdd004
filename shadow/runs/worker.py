"""Running the queued baselines, one at a time."""

import logging
import time
from dataclasses import replace
from typing import Any

from django.db import OperationalError
from django.utils import timezone

from chat.corpus.live import LiveIndex
from chat.models import Recording
from chat.pipeline.ports import describe
from chat.pipeline.run import Run
from chat.runtime import db, locks, loop, tracing
from chat.turn import budget, saved_settings
from observability.replay import rerun
from shadow.baseline import baseline_of
from shadow.models import ShadowRun
from shadow.models.pairs import Side, columns
from shadow.runs import queue
from shadow.runs.judge import Judgement, judge

logger = logging.getLogger(__name__)

SLICE_SECONDS = 30  # A stopping worker waits for its task. The next sweep goes on from here.
MAX_ATTEMPTS = 3  # A killed worker leaves its row pending. One that always kills it must not block the rest.

Status = ShadowRun.Status


def run_pending() -> None:
    """The lock makes a second delivery of the task do nothing, and dies with its holder."""
    until = time.monotonic() + SLICE_SECONDS
    with locks.exclusive("shadow runs") as held:
        while held and time.monotonic() < until and (pair := queue.pending().first()):
            if pair.attempts >= MAX_ATTEMPTS:
                _finish(pair, {"error": "The worker stopped each time that it tried."})
            elif queue.begin_attempt(pair, loop.wait(saved_settings.current()).shadow_daily_limit):
                values = _attempt(pair)
                if _may_pass(values) and pair.attempts + 1 < MAX_ATTEMPTS:
                    logger.warning("%s waits for the next sweep: %s", pair, values["error"])
                    return  # The pairs behind it would meet the same outage.
                _finish(pair, values)
            else:
                queue.drop_unstarted()


def _may_pass(values: dict[str, Any]) -> bool:
    """Whether the baseline ran, and a provider failed it."""
    return bool(values["error"]) and "index_changed" in values and budget.BUDGET_SPENT not in values["error"]


def _attempt(pair: ShadowRun) -> dict[str, Any]:
    """The columns to write."""
    values: dict[str, Any] = {}
    try:
        primary = Recording.objects.get(turn=pair.pk).load()
        values = columns("primary", Side.of(primary))
        return values | loop.wait(_shadow(primary, pair.turn_id.hex))
    except (OperationalError, db.Unavailable):
        raise  # No fault of the baseline's. The row stays pending.
    except Exception as error:
        logger.exception("%s failed", pair)
        return values | {"error": describe(error)}


async def _shadow(primary: Run, trace_id: str) -> dict[str, Any]:
    tracing.trace_id.set(trace_id)
    given = replace(primary.input, config=baseline_of(primary.input.config))
    again = await rerun.changed(given, paid_by=budget.of_visitors)
    if again.error:
        return {"error": again.error}
    baseline = again.run
    index_changed = (await LiveIndex.now()).version != primary.index_version  # This spans both runs.
    judged = Judgement()
    if primary.result and baseline.result and not baseline.failures:
        judged = await judge(primary.input, primary.result, baseline.result)
    return {
        **columns("primary", Side.of(primary, judged.primary)),
        **columns("baseline", Side.of(baseline, judged.baseline)),
        "error": "; ".join(dict.fromkeys(baseline.failures)),
        "index_changed": index_changed,
        "judge_model": judged.model,
        "judge_tokens": judged.tokens,
        "judge_error": judged.error,
    }


def _finish(pair: ShadowRun, values: dict[str, Any]) -> None:
    """An update, where a save would bring back a pair whose thread has been erased meanwhile."""
    status = Status.FAILED if values["error"] else Status.COMPLETED
    queue.pending().filter(pk=pair.pk).update(**values, status=status, finished_at=timezone.now())
