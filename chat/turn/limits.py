"""Counters in Postgres, shared by every process: daily quota, the token budget and rate limits."""

import math
from datetime import datetime, timedelta

from django.http import HttpRequest
from django.utils import timezone

from chat.pipeline.config import RagConfig
from chat.runtime import db
from chat.turn import visitors
from chat.turn.refusals import RefusalError

TOKENS = "tokens"

ADD_TOKENS = f"""
    INSERT INTO counters (name, period, used) SELECT '{TOKENS}', %(today)s, %(tokens)s::bigint
    WHERE %(tokens)s::bigint > 0
    ON CONFLICT (name, period) DO UPDATE SET used = counters.used + excluded.used
"""
TOKENS_TODAY = f"SELECT coalesce(max(used), 0) FROM counters WHERE name = '{TOKENS}' AND period = %(today)s"


def take_one(provided: str = "true") -> str:
    """SQL that returns no row at the limit. The row's lock makes it exact under any concurrency."""
    return f"""
        INSERT INTO counters (name, period, used)
        SELECT %(counter)s::text, %(period)s, 1 WHERE %(limit)s::bigint > 0 AND {provided}
        ON CONFLICT (name, period) DO UPDATE SET used = counters.used + 1
        WHERE counters.used < %(limit)s::bigint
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


async def throttle(request: HttpRequest, name: str, per_minute: int) -> None:
    """Count a public request to the JSON API. Raises `RefusalError` past the limit. Staff have none."""
    if (await request.auser()).is_staff:
        return
    minute = timezone.now().replace(second=0, microsecond=0)
    counter = f"{name}:{visitors.of_request(request).key}"
    if not await db.fetch(take_one(), {"counter": counter, "period": minute, "limit": per_minute}):
        raise _reached(f"At most {per_minute} requests a minute.", minute + timedelta(minutes=1))


def over_budget(config: RagConfig, tokens_today: int) -> bool:
    return 0 < config.daily_token_budget <= tokens_today


async def budget_spent(config: RagConfig) -> bool:
    ((used,),) = await db.fetch(TOKENS_TODAY, {"today": today()})
    return over_budget(config, used)


async def spend(tokens: int) -> None:
    await db.fetch(ADD_TOKENS, {"today": today(), "tokens": tokens})
