"""Which turns get a shadow run: a sample of them, up to a daily cap."""

import logging
import random
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet

from chat.models import ChatLog, Counter
from chat.pipeline.config import RagConfig
from chat.pipeline.run import Outcome
from chat.turn import limits
from shadow.models import ShadowRun

logger = logging.getLogger(__name__)

COUNTER = "shadow runs"


def pending_row(log: ChatLog, config: RagConfig, **_: Any) -> list[ShadowRun]:
    """All that shadow mode adds to a turn: one more row in the statement that closes it."""
    searched = log.status == ChatLog.Status.COMPLETED and not log.cached and log.outcome != Outcome.SMALL_TALK
    wanted = config.shadow_mode_enabled and searched
    return [ShadowRun(turn_id=log.id)] if wanted and random.random() < config.shadow_sample_rate else []


def pending() -> QuerySet[ShadowRun]:
    return ShadowRun.objects.filter(status=ShadowRun.Status.PENDING).order_by("created_at")


def begin_attempt(pair: ShadowRun, daily_limit: int) -> bool:
    """Count the attempt, and with a pair's first, one of today's runs. False if none is left."""
    with transaction.atomic(), connection.cursor() as cursor:
        if not pair.attempts:
            cursor.execute(
                limits.TAKE_ONE, {"counter": COUNTER, "period": limits.today(), "limit": daily_limit}
            )
            if not cursor.rowcount:
                return False
        ShadowRun.objects.filter(pk=pair.pk).update(attempts=pair.attempts + 1)
    return True


def why_stopped(config: RagConfig) -> str:
    """Why turns get no pair just now. Empty if they do."""
    if not config.shadow_mode_enabled:
        return "Shadow mode is off, so no new pairs are made."
    if not config.shadow_sample_rate:
        return "shadow_sample_rate is 0, so no new pairs are made."
    used = Counter.objects.filter(name=COUNTER, period=limits.today()).values_list("used", flat=True).first()
    if (used or 0) < config.shadow_daily_limit:
        return ""
    return (
        f"Today’s shadow_daily_limit of {config.shadow_daily_limit:,} is reached. Until midnight UTC, or"
        " until you raise it, queued pairs are dropped without being run."
    )


def drop_unstarted() -> None:
    """Kept for tomorrow, they would use up its cap on stale questions."""
    dropped, _ = pending().filter(attempts=0).delete()
    logger.info("Today's shadow runs are used up; dropped %d from the queue", dropped)
