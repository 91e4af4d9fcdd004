"""What model calls cost, by stage and model, and what the cache saved."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property

from django.contrib.postgres.aggregates import BoolOr
from django.db import connection
from django.db.models import Count, QuerySet, Sum

from chat.models import Charge, ChatLog
from chat.providers import prices

# Hits are counted on the index that the overview reads anyway. Any one of an entry's hits names its run.
_SAVED = """
    WITH hits AS (
        SELECT cache_entry_id, count(*) AS served FROM chat_logs
        WHERE scope = %s AND created_at >= %s AND cache_entry_id IS NOT NULL GROUP BY 1
    )
    SELECT stage, model, sum(served)::bigint, sum(served * input_tokens)::bigint,
           sum(served * output_tokens)::bigint, bool_or(estimated)
    FROM hits JOIN charges ON turn_id = (
        SELECT cached_from_id FROM chat_logs WHERE cache_entry_id = hits.cache_entry_id LIMIT 1
    )
    GROUP BY stage, model
"""


@dataclass(frozen=True)
class Line:
    stage: str
    model: str
    calls: int
    input_tokens: int
    output_tokens: int
    estimated: bool

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @cached_property
    def dollars(self) -> Decimal | None:
        return prices.dollars(self.model, self.input_tokens, self.output_tokens, self.calls)


@dataclass(frozen=True, slots=True)
class Bill:
    lines: list[Line]
    logged_tokens: int = 0
    """What the logs count. Those from before calls were itemised have no lines."""

    @property
    def tokens(self) -> int:
        return max(self.logged_tokens, sum(line.tokens for line in self.lines))

    @property
    def is_estimated(self) -> bool:
        return any(line.estimated for line in self.lines)

    @property
    def unpriced_tokens(self) -> int:
        return self.tokens - sum(line.tokens for line in self.lines if line.dollars is not None)

    @property
    def dollars(self) -> Decimal | None:
        """Of the tokens that have a price. None if there are tokens, and none has."""
        if self.tokens and self.unpriced_tokens == self.tokens:
            return None
        return sum((line.dollars for line in self.lines if line.dollars), Decimal())


def of_turn(turn: ChatLog) -> Bill:
    return _bill(turn.charges.all(), turn.input_tokens + turn.output_tokens)


def spent(scope: str, since: datetime, logged_tokens: int) -> Bill:
    return _bill(Charge.objects.filter(scope=scope, created_at__gte=since), logged_tokens)


def saved(scope: str, since: datetime) -> Bill:
    """What hits and shared runs would have cost, had each made the calls that its answer took."""
    with connection.cursor() as cursor:
        cursor.execute(_SAVED, [scope, since])
        return Bill([Line(*row) for row in cursor.fetchall()])


def _bill(charges: QuerySet[Charge], logged_tokens: int) -> Bill:
    rows = charges.values_list("stage", "model").annotate(
        calls=Count("*"), sent=Sum("input_tokens"), received=Sum("output_tokens"), guessed=BoolOr("estimated")
    )
    return Bill(sorted((Line(*row) for row in rows), key=lambda line: -line.tokens), logged_tokens)
