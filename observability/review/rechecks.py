"""Asking open questions again once the index or the settings have moved. No chat model is ever called."""

import dataclasses
import hashlib
import logging
import time
from typing import Any

import msgspec
from django.db.models import F, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from chat.corpus import profile
from chat.corpus.index import store
from chat.corpus.queries import Profile
from chat.pipeline.config import RagConfig
from chat.pipeline.markdown import without_links
from chat.pipeline.run import History, Outcome, RunResult
from chat.runtime import locks, loop
from chat.turn import saved_settings
from observability.erasure import ERASED
from observability.models import Doubt
from observability.replay import rerun, subject
from observability.replay.subject import Subject
from observability.review import listing

logger = logging.getLogger(__name__)

# One move costs at most the product of these in reruns, and more only as turns clear and make room.
GROUPS, TURNS_OF_A_GROUP = 100, 10
SECONDS = 10


def catch_up(*, wait: bool = False) -> None:
    give_up_at = time.monotonic() + SECONDS
    with locks.exclusive("rechecks", wait=wait) as held:
        if not held:
            return
        config = loop.wait(saved_settings.current())
        conditions = _conditions(loop.wait(store.version()), config)
        for doubt in _due(conditions):
            if time.monotonic() > give_up_at:
                return
            _recheck(doubt, config, conditions)


def _conditions(index_version: int, config: RagConfig) -> str:
    settings = msgspec.json.encode([config.answer_shaping(), config.profile_over(Profile())])
    return f"{index_version}:{hashlib.sha256(settings).hexdigest()[:16]}"


def _due(conditions: str) -> list[Doubt]:
    """The latest turns of the groups that head the list, in its order."""
    still_open = Doubt.objects.filter(state=Doubt.State.OPEN, review__isnull=False)
    top = [row["review"] for row in listing.ranked(still_open)[:GROUPS]]
    place = Window(RowNumber(), partition_by="review", order_by=F("position").desc())
    latest = still_open.filter(review__in=top).annotate(place=place).filter(place__lte=TURNS_OF_A_GROUP)
    keys = [key for key, checked in latest.values_list("pk", "checked_with") if checked != conditions]
    due = still_open.filter(pk__in=keys, review__in=top).select_related("turn")
    return sorted(due, key=lambda doubt: top.index(doubt.review_id))


def _recheck(doubt: Doubt, config: RagConfig, conditions: str) -> None:
    # A note that arrives meanwhile moves the position, and must not be cleared unread.
    row = Doubt.objects.filter(pk=doubt.pk, position=doubt.position, state=Doubt.State.OPEN)
    row.update(checked_with=conditions)  # First, so that a turn that cannot be rerun holds up no other.
    then = subject.load(doubt.turn)
    if _conditions(doubt.turn.index_version, then.input.config) == conditions or doubt.turn.answer == ERASED:
        return
    if (now := _without_models(then, config)) is None:
        return
    state = _state(then, now, config)
    if state is Doubt.State.FOUND and Doubt.Reason.RATED_DOWN in doubt.reasons:
        row.update(new_evidence=True)  # A complaint clears only when its answer is known to have changed.
    elif state is Doubt.State.OPEN:
        row.update(new_evidence=False)
    else:
        row.update(state=state, cleared_at=timezone.now())


def _without_models(then: Subject, config: RagConfig) -> RunResult | None:
    """None if a part of the run failed, since it then shows nothing about the site."""
    no_models: dict[str, Any] = {name: "" for name in saved_settings.FIELDS if name.endswith("model")}
    given = dataclasses.replace(
        then.input, config=dataclasses.replace(config, **no_models), profile=profile.stored()
    )
    if config.model_for("planner") and given.history.turns and then.log.standalone_question:
        given = dataclasses.replace(given, question=then.log.standalone_question, history=History())
    again = loop.wait(rerun.changed(given))
    if failure := again.error or "; ".join(again.run.failures):
        logger.warning("Turn %s could not be rechecked: %s", then.log.trace_id, failure)
        return None
    return again.run.result


def _state(then: Subject, now: RunResult, config: RagConfig) -> Doubt.State:
    if now.outcome in (Outcome.DECLINED, Outcome.SMALL_TALK):
        return Doubt.State.OPEN
    if config.model_for(
        "writer"
    ):  # Visitors get a model's answer, of which the rerun shows only the evidence.
        return Doubt.State.FOUND if _lacked_the_best_passage(then, now) else Doubt.State.OPEN
    if then.log.outcome == Outcome.DECLINED:
        return Doubt.State.ANSWERED
    same = without_links(now.answer) == without_links(then.log.answer)
    return Doubt.State.OPEN if same else Doubt.State.CHANGED


def _lacked_the_best_passage(then: Subject, now: RunResult) -> bool:
    if not now.evidence:
        return False
    if then.run and then.run.result:
        return now.evidence[0].hash not in {hit.hash for hit in then.run.result.evidence}
    return then.log.outcome == Outcome.DECLINED and not then.log.evidence_count
