"""What the latest turns show of the models. It is all read afterwards, so a turn does nothing for it."""

import dataclasses
import re
import uuid
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from chat.models import ChatLog, Recording, Step
from chat.pipeline.run import Outcome
from chat.runtime import loop
from chat.turn import saved_settings
from chat.turn.budget import BUDGET_SPENT

SEARCHED = 2000
"""How many turns back to look, so that a site of any size is read as quickly."""
RECORDINGS = 10
SAMPLE, MANY = 20, 5
"""Many answers are degraded when `MANY` of the last `SAMPLE` are, until `MANY` in a row are not."""

REFUSED = r"HTTP 40[13]|API.key.(not.valid|expired)"  # Gemini refuses a key with a 400.


def refused_models() -> dict[str, uuid.UUID]:
    """Each model in use whose latest call was refused for its key, with the turn that made the call."""
    latest = {model: (error, turn) for model, error, turn in (*_chat_calls(), *_embedding_calls())}
    return {model: turn for model, (error, turn) in latest.items() if re.search(REFUSED, error)}


def _chat_calls() -> Iterator[tuple[str, str, uuid.UUID]]:
    """A call that timed out says nothing of the key, and is left out."""
    config = dataclasses.asdict(loop.wait(saved_settings.current()))
    in_use = {value for name, value in config.items() if name.endswith("model")}
    called = _latest_runs().filter(
        Q(provider_failures__gt=0) | Q(input_tokens__gt=0) | Q(outcome=Outcome.ANSWERED)
    )
    for turn, call in _recorded(called, "model_calls"):
        if call["request"]["model"] in in_use and (call["reply"] or re.search(REFUSED, call["error"])):
            yield call["request"]["model"], call["error"], turn


def _embedding_calls() -> Iterator[tuple[str, str, uuid.UUID]]:
    for turn, search in _recorded(_latest_runs(), "searches") if settings.ASKAI_EMBEDDING_BASE_URL else ():
        if search["reply"]:
            errors = (each for each in search["reply"].get("failures", ()) if each.startswith("embedding"))
            yield "embeddings", next(errors, ""), turn


def many_degraded() -> tuple[int, int] | None:
    """How many, and out of how many. A refused key and a spent budget are conditions of their own."""
    explained = Step.objects.filter(Q(error__regex=REFUSED) | Q(error__contains=BUDGET_SPENT))
    bad = Q(outcome=Outcome.DEGRADED) | Q(status=ChatLog.Status.FAILED)
    turns = _latest_runs().filter(
        (bad & ~Exists(explained.filter(turn=OuterRef("pk"))))
        | Q(outcome__in=[Outcome.ANSWERED, Outcome.QUOTED]),
        scope=ChatLog.Scope.PRODUCTION,
        created_at__gt=timezone.now() - timedelta(days=1),
    )
    outcomes = turns.values_list("outcome", flat=True)[:SAMPLE]
    degraded = [outcome not in (Outcome.ANSWERED, Outcome.QUOTED) for outcome in outcomes]
    return (sum(degraded), len(degraded)) if sum(degraded) >= MANY and any(degraded[:MANY]) else None


def _latest_runs() -> QuerySet[ChatLog]:
    newest = ChatLog.objects.order_by("-created_at")
    since = newest.values_list("created_at", flat=True)[SEARCHED : SEARCHED + 1].first()
    return newest.filter(Q(created_at__gt=since) if since else Q(), cache_entry=None)


def _recorded(turns: QuerySet[ChatLog], port: str) -> list[tuple[uuid.UUID, dict[str, Any]]]:
    """The calls to one port in the latest of these turns, oldest first."""
    recordings = Recording.objects.filter(turn__in=turns.values("pk")[:RECORDINGS])
    rows = recordings.order_by("turn__created_at").values_list("turn", f"data__{port}")
    return [(turn, call) for turn, calls in rows for call in calls]
