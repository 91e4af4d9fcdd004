"""All that a batch of traces is made from, read in three queries."""

import uuid
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
from django.db.models import TextField
from django.db.models.functions import Cast

from chat.models import ChatLog, Recording, Step
from chat.pipeline.run import Call, Draft, StepReport
from chat.providers.messages import ModelReply, ModelRequest

ModelCall = Call[ModelRequest, ModelReply]


@dataclass(frozen=True, slots=True)
class Record:
    turn: ChatLog
    steps: list[StepReport]
    calls_json: str = "[]"
    drafts_json: str = "[]"

    def calls(self) -> list[ModelCall]:
        return msgspec.json.decode(self.calls_json, type=list[ModelCall])

    def drafts(self) -> list[Draft]:
        return msgspec.json.decode(self.drafts_json, type=list[Draft])


def read(turns: Sequence[ChatLog], *, with_drafts: bool) -> list[Record]:
    """Most of a recording is search results, which stay in Postgres."""
    ran = [turn.id for turn in turns if not turn.cached]
    steps: defaultdict[uuid.UUID, list[StepReport]] = defaultdict(list)
    for turn_id, *step in Step.objects.filter(turn__in=ran).values_list("turn", *StepReport.__slots__):
        steps[turn_id].append(StepReport(*step))
    parts = [Cast(f"data__{part}", TextField()) for part in ("model_calls", *["drafts"] * with_drafts)]
    recorded = {row[0]: row[1:] for row in Recording.objects.filter(turn__in=ran).values_list("turn", *parts)}
    return [Record(turn, steps[turn.id], *recorded.get(turn.id, ())) for turn in turns]
