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
_CHARGE = f"gate AS ({limits.TAKE_ONE})"
_NO_CHARGE = "gate AS (SELECT NULL::bigint AS used)"
# Admission does not wait for the disk, since it holds the quota's lock. The commit that ends a turn does, and
# takes all before it along. For a turn that was admitted complete, locking its row is that commit.
_ADMITTED = "SELECT used, set_config('synchronous_commit', 'off', true) FROM gate"
_ON_DISK = "SELECT true FROM chat_logs WHERE id = %s FOR KEY SHARE"
_SETTLE = f"""
    gate AS (SELECT FROM chat_logs WHERE id = %(id)s AND status = 'running' FOR UPDATE),
    refund AS (
        UPDATE counters SET used = used - 1
        WHERE name = %(refund)s AND period = %(period)s AND EXISTS (SELECT FROM gate) RETURNING used
    ),
    tokens AS ({limits.ADD_TOKENS} RETURNING used)
"""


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
    """Charge the visitor's quota and store the log, or do neither and raise `RefusalError`.

    Returns the questions that the visitor has left today, or None for staff.
    """
    limit = config.visitor_daily_limit
    gate, params = _CHARGE if log.visitor else _NO_CHARGE, {"counter": _quota_of(log), "limit": limit}
    saved = await _save(gate, _ADMITTED, params, thread, log, (*rows, *_announce(log, config)))
    if not saved:
        raise limits.quota_reached(limit)
    if log.status != ChatLog.Status.RUNNING and not await db.fetch(_ON_DISK, [log.id]):
        raise db.Unavailable("Postgres restarted before the turn was on disk.")
    return limit - int(saved[0][0]) if log.visitor else None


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
