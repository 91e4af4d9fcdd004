"""Counters in Postgres, shared by every process: daily quota, the token budget and rate limits."""

import functools
import math
from datetime import datetime, timedelta

from django.db.models import F
from django.utils import timezone

from chat.models import Counter
from chat.pipeline.config import RagConfig
from chat.runtime import db
from chat.turn.refusals import RefusalError
from chat.turn.visitors import Visitor

TOKENS = "tokens"

# Returns no row at the limit. The row's lock makes it exact under any concurrency.
TAKE_ONE = """
    INSERT INTO counters (name, period, used)
    SELECT %(counter)s::text, %(period)s, 1 WHERE %(limit)s::bigint > 0
    ON CONFLICT (name, period) DO UPDATE SET used = counters.used + 1 WHERE counters.used < %(limit)s::bigint
    RETURNING used
"""


def day_of(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0, microsecond=0)


def today() -> datetime:
    return day_of(timezone.now())


def _reached(message: str, period_end: datetime) -> RefusalError:
    wait = max(1, math.ceil((period_end - timezone.now()).total_seconds()))
    return RefusalError(429, "rate_limit", message, retry_after=wait)


def quota_reached(limit: int) -> RefusalError:
    message = f"You have asked today's {limit} questions. The count starts again at midnight UTC."
    return _reached(message, today() + timedelta(days=1))


async def throttle(visitor: Visitor, name: str, per_minute: int) -> None:
    """Count a public request that is not a question. Raises `RefusalError` past the limit."""
    minute = timezone.now().replace(second=0, microsecond=0)
    counter = f"{name}:{visitor.key}"
    if not await db.fetch(TAKE_ONE, {"counter": counter, "period": minute, "limit": per_minute}):
        raise _reached(f"At most {per_minute} requests a minute.", minute + timedelta(minutes=1))


def used_today() -> int:
    return Counter.objects.filter(name=TOKENS, period=today()).values_list("used", flat=True).first() or 0


async def budget_spent(config: RagConfig) -> bool:
    budget = config.daily_token_budget
    return bool(budget and await db.fetch(*_tokens_reach(budget, today())))


@functools.lru_cache(maxsize=4)
def _tokens_reach(budget: int, day: datetime) -> tuple[str, db.Params]:
    return db.statement(Counter.objects.filter(name=TOKENS, period=day, used__gte=budget), "used")


async def spend(tokens: int) -> None:
    """For tokens that were used outside any turn."""

    def add() -> None:
        counter, _ = Counter.objects.get_or_create(name=TOKENS, period=today())
        Counter.objects.filter(pk=counter.pk).update(used=F("used") + tokens)

    if tokens:
        await db.on_thread(add)
