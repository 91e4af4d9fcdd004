"""Counters in Postgres, shared by every process: the daily quota and rate limits."""

import math
from datetime import datetime, timedelta

from django.utils import timezone

from chat.runtime import db
from chat.turn.refusals import RefusalError
from chat.turn.visitors import Visitor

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
