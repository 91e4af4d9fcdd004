"""A turn's two writes. Each is one statement, and so one transaction and one round trip."""

from collections.abc import Iterable, Iterator
from typing import Any, cast

from django.db.models import Model
from django.dispatch import Signal

from chat.models import ChatLog, Thread
from chat.pipeline.config import RagConfig
from chat.runtime import db
from chat.turn import limits

turn_closed = Signal()
"""Sent with `log` and `config` as a turn ends, whatever its status. A receiver must not block or query. It
returns unsaved model instances, or None, and they are inserted in the transaction that closes the turn."""

_REFUNDED = (ChatLog.Status.FAILED, ChatLog.Status.INTERRUPTED)
_COLUMNS = [column for column in db.columns(ChatLog) if column != "position"]
_NAMES = ", ".join(f'"{column}"' for column in _COLUMNS)

# Nothing is written unless `gate` has a row. Counters are locked before the thread, always, against deadlock.
_SAVE = f"""
    thread AS (
        INSERT INTO threads
        SELECT * FROM json_populate_record(NULL::threads, %(thread)s::json) WHERE EXISTS (SELECT FROM gate)
        ON CONFLICT (id) DO UPDATE SET turn_count = threads.turn_count + excluded.turn_count
        RETURNING turn_count
    ),
    log AS (
        INSERT INTO chat_logs ({_NAMES}, position)
        SELECT {_NAMES}, CASE WHEN status = 'completed' THEN turn_count END
        FROM json_populate_record(NULL::chat_logs, %(log)s::json), thread
        ON CONFLICT (id) DO UPDATE SET ({_NAMES}, position)
            = ({", ".join(f'excluded."{column}"' for column in _COLUMNS)}, excluded.position)
    )
"""
_ENTRY_HOLDS = """(%(entry)s::uuid IS NULL OR EXISTS (
    SELECT FROM cache_entries e JOIN index_state i ON i.version = e.index_version
    WHERE e.id = %(entry)s AND i.version = %(index_version)s
        AND e.created_at > now() - %(ttl_hours)s::int * interval '1 hour'
))"""
_CHARGE = f"gate AS ({limits.take_one(provided=_ENTRY_HOLDS)})"
_NO_CHARGE = f"gate AS (SELECT NULL::bigint AS used WHERE {_ENTRY_HOLDS})"
_ADMITTED = (
    "SELECT used, CASE WHEN %(flush_later)s THEN set_config('synchronous_commit', 'off', true) END FROM gate"
)
_FLUSH = "SELECT true FROM chat_logs WHERE id = %s FOR KEY SHARE"  # Its commit takes all before it to disk.
_SETTLE = f"""
    gate AS (SELECT FROM chat_logs WHERE id = %(id)s AND status = 'running' FOR UPDATE),
    refund AS (
        UPDATE counters SET used = used - 1
        WHERE name = %(refund)s AND period = %(period)s AND EXISTS (SELECT FROM gate) RETURNING used
    ),
    tokens AS ({limits.ADD_TOKENS} RETURNING used)
"""


_admitting = 0


class NotAdmittedError(Exception):
    """Nothing was charged or stored."""


def _quota_of(log: ChatLog) -> str:
    return f"questions:{log.visitor}"


def _announce(log: ChatLog, config: RagConfig) -> Iterator[Model]:
    if log.status != ChatLog.Status.RUNNING:
        for _, rows in turn_closed.send(ChatLog, log=log, config=config):
            yield from cast(Iterable[Model], rows or ())


async def _save(
    gate: str, result: str, params: dict[str, Any], thread: Thread, log: ChatLog, rows: Iterable[Model]
) -> list[tuple[Any, ...]]:
    clauses, inserted = db.insert(rows, only_if="EXISTS (SELECT FROM gate)")
    completed = int(log.status == ChatLog.Status.COMPLETED)
    params["thread"] = db.to_json(db.values(thread) | {"turn_count": completed})
    params["log"] = db.to_json(db.values(log))
    params["period"] = limits.day_of(log.created_at)
    return await db.fetch(f"WITH {', '.join((gate, _SAVE, *clauses))} {result}", params | inserted)


async def admit(thread: Thread, log: ChatLog, config: RagConfig, rows: Iterable[Model] = ()) -> int | None:
    """Charge the quota and store the log. Returns the questions left today, or None for staff.

    Raises `NotAdmittedError` if the quota is used, or if the log is a hit on an entry that no longer holds.
    """
    global _admitting
    complete = log.status != ChatLog.Status.RUNNING
    # A running turn gets to disk as it closes. A complete one waits for the disk apart when others are being
    # admitted, since it would otherwise hold the quota's lock meanwhile.
    flush_later = not complete or _admitting > 0
    params = {
        "counter": _quota_of(log),
        "limit": config.visitor_daily_limit,
        "entry": log.cache_entry_id,
        "index_version": log.index_version,
        "ttl_hours": config.cache_ttl_hours,
        "flush_later": flush_later,
    }
    gate, rows = _CHARGE if log.visitor else _NO_CHARGE, (*rows, *_announce(log, config))
    _admitting += 1
    try:
        saved = await _save(gate, _ADMITTED, params, thread, log, rows)
    finally:
        _admitting -= 1
    if not saved:
        raise NotAdmittedError
    if complete and flush_later and not await db.fetch(_FLUSH, [log.id]):
        raise db.Unavailable("Postgres restarted before the turn was on disk.")
    return config.visitor_daily_limit - int(saved[0][0]) if log.visitor else None


async def close(thread: Thread, log: ChatLog, config: RagConfig, rows: Iterable[Model] = ()) -> bool:
    """Store how a running turn ended. False if it is no longer running: it was swept or erased."""
    params = {
        "id": log.id,
        "refund": _quota_of(log) if log.status in _REFUNDED else "",
        "today": limits.today(),
        "tokens": log.input_tokens + log.output_tokens,
    }
    result = "SELECT (SELECT used FROM refund), (SELECT used FROM tokens) FROM gate"
    return bool(await _save(_SETTLE, result, params, thread, log, (*rows, *_announce(log, config))))
