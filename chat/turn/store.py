"""A turn's two writes. Each is one statement that waits for the disk, and is safe to repeat."""

import asyncio
import functools
import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, cast

from django.db.models import Model
from django.dispatch import Signal
from psycopg.errors import UniqueViolation

from chat.models import ChatLog, Counter, Thread
from chat.pipeline.config import RagConfig
from chat.runtime import db
from chat.turn import budget, limits, sharing
from chat.turn.meter import Meter
from chat.turn.sharing import Claim

logger = logging.getLogger(__name__)

turn_closed = Signal()
"""Sent with `log` and `config` as a turn ends, whatever its status. A receiver must not block or query. It
returns unsaved model instances, or None, and they are inserted in the transaction that closes the turn."""

PATIENCE_SECONDS = 15  # Outlasts a restart of Postgres.

_REFUNDED = (ChatLog.Status.FAILED, ChatLog.Status.INTERRUPTED)
_COLUMNS = ", ".join(f'"{column}"' for column in db.columns(ChatLog) if column != "position")
_PASSED = "EXISTS (SELECT FROM gate)"

# Nothing is written unless `gate` has a row. Counters are locked before the thread, always, against deadlock.
_THREAD = f"""
    thread AS (
        INSERT INTO threads
        SELECT * FROM json_populate_record(NULL::threads, %(thread)s::json) WHERE {_PASSED}
        ON CONFLICT (id) DO UPDATE SET turn_count = threads.turn_count + excluded.turn_count
        RETURNING turn_count
    )
"""
_LOG = f"""
    SELECT {_COLUMNS}, CASE WHEN status = 'completed' THEN turn_count END
    FROM json_populate_record(NULL::chat_logs, %(log)s::json), thread
"""
# Repeated, this fails on the log's key, which undoes its charge too.
_OPEN = f"{_THREAD}, log AS (INSERT INTO chat_logs ({_COLUMNS}, position) {_LOG})"
_ADMIT_VISITOR = f"gate AS ({limits.TAKE_ONE}), {_OPEN}"
_ADMIT_STAFF = f"gate AS (SELECT 0 AS used), {_OPEN}"
# Repeated, this finds that the turn is no longer running, and does nothing.
_CLOSE = f"""
    gate AS (SELECT FROM chat_logs WHERE id = %(id)s AND status = 'running' FOR UPDATE),
    refund AS (
        UPDATE counters SET used = used - 1
        WHERE name = %(refund)s AND period = %(period)s AND {_PASSED} RETURNING used
    ),
    {budget.SETTLE},
    {_THREAD},
    log AS (UPDATE chat_logs SET ({_COLUMNS}, position) = ({_LOG}) WHERE id = %(id)s AND {_PASSED})
"""


async def admit(
    thread: Thread,
    log: ChatLog,
    config: RagConfig,
    rows: Iterable[Model],
    limit: int,
    claim: Claim | None = None,
) -> int | None:
    """Charge the quota, store the log and try for the claim. Returns the questions left; None for staff."""
    params = _values(thread, log) | {"counter": _quota_of(log), "limit": limit}
    clauses, result, used = [_ADMIT_VISITOR if log.visitor else _ADMIT_STAFF], "SELECT used FROM gate", []
    if claim:
        clauses, result = [*clauses, sharing.CLAIM], "SELECT used, EXISTS (SELECT FROM claim) FROM gate"
        params |= claim.params
    with suppress(UniqueViolation):
        used = await _write(clauses, result, params, [*rows, *_later_work(log, config)])
    if not used:  # The quota is used up, unless an attempt whose reply was lost has admitted this very turn.
        if not await db.select(ChatLog.objects.filter(pk=log.pk), "pk"):
            raise limits.quota_reached(limit)
        used = await db.select(Counter.objects.filter(pk=(params["counter"], params["period"])), "used")
    elif claim:
        claim.is_held = used[0][1]
    return limit - int(used[0][0]) if log.visitor else None


async def close(
    thread: Thread, log: ChatLog, config: RagConfig, rows: Iterable[Model] = (), meter: Meter | None = None
) -> bool:
    """Store how a running turn ended, and settle its tokens.

    False if Postgres stayed away, or the turn was swept or erased.
    """
    params = _values(thread, log) | (meter.settlement() if meter else budget.NOTHING_TO_SETTLE)
    params |= {"id": log.pk, "refund": _quota_of(log) if log.status in _REFUNDED else ""}
    result = "SELECT (SELECT used FROM refund), (SELECT count(*) FROM settled) FROM gate"
    rows, give_up_at = [*rows, *_later_work(log, config)], time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < give_up_at:
        try:
            return bool(
                await _write([_CLOSE], result, params, rows)
                or await db.select(ChatLog.objects.filter(pk=log.pk, status=log.status), "pk")
            )
        except db.Unavailable as error:
            logger.warning("An attempt to store the turn failed: %s", error)
            await asyncio.sleep(1)
    return False


def _quota_of(log: ChatLog) -> str:
    return f"questions:{log.visitor}"


def _later_work(log: ChatLog, config: RagConfig) -> list[Model]:
    replies = (
        [] if log.status == ChatLog.Status.RUNNING else turn_closed.send(ChatLog, log=log, config=config)
    )
    return [row for _, rows in replies for row in cast(Iterable[Model], rows or ())]


def _values(thread: Thread, log: ChatLog) -> dict[str, Any]:
    completed = int(log.status == ChatLog.Status.COMPLETED)
    return {
        "thread": db.to_json(db.values(thread) | {"turn_count": completed}),
        "log": db.to_json(db.values(log)),
        "period": limits.day_of(log.created_at),
    }


async def _write(
    clauses: list[str], result: str, params: dict[str, Any], rows: list[Model]
) -> list[tuple[Any, ...]]:
    inserts, inserted = db.insert(rows, only_if=_PASSED)
    return await db.fetch(_statement(result, *clauses, *inserts), params | inserted)


@functools.cache
def _statement(result: str, *clauses: str) -> str:
    """The very same string each time, by which psycopg knows that it has seen the statement."""
    return f"WITH {', '.join(clauses)} {result}"
