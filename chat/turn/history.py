"""A thread's history: its latest checkpoint and the turns that the checkpoint does not cover."""

import uuid
from dataclasses import dataclass
from typing import Any

import msgspec

from chat.models import Thread
from chat.pipeline.run import History, PastTurn
from chat.runtime import db
from chat.turn.refusals import invalid
from chat.turn.request import TurnRequest, is_uuid

# One statement, so one snapshot: positions follow commits, and it sees all of them up to `turn_count`.
STATE = """
    SELECT json_build_object(
        'turn_count', t.turn_count,
        'inherited', t.inherited,
        'opening', (SELECT question FROM chat_logs WHERE thread_id = t.id AND position = 1),
        'checkpoint', to_json(c),
        'turns', (
            SELECT coalesce(json_agg(json_build_object(
                'trace_id', replace(id::text, '-', ''), 'question', question,
                'standalone_question', standalone_question, 'answer', answer, 'gaps', gaps
            ) ORDER BY position), '[]')
            FROM chat_logs
            WHERE thread_id = t.id AND position > coalesce(c.through, 0) AND id IS DISTINCT FROM c.turn_id
        )
    )
    FROM threads t
    LEFT JOIN LATERAL (
        SELECT * FROM checkpoints WHERE thread_id = t.id ORDER BY through DESC, created_at DESC LIMIT 1
    ) c ON true
    WHERE t.id = %(thread)s
"""


@dataclass(frozen=True, slots=True)
class ThreadState:
    history: History = History()
    turn_count: int = 0
    opening_question: str | None = None


def from_row(row: dict[str, Any] | None) -> ThreadState:
    """Read what `STATE` selected."""
    if row is None:
        return ThreadState()
    if saved := row["checkpoint"]:
        last = msgspec.convert(saved | {"trace_id": uuid.UUID(saved["turn_id"]).hex}, PastTurn)
        base = History(uuid.UUID(saved["id"]).hex, tuple(saved["summary"]), (last,))
    else:
        base = msgspec.convert(row["inherited"] or {}, History)
    turns = msgspec.convert(row["turns"], tuple[PastTurn, ...])
    history = History(base.checkpoint_id, base.summary, base.turns + turns)
    return ThreadState(history, row["turn_count"], None if row["inherited"] else row["opening"])


async def load(key: uuid.UUID) -> ThreadState:
    rows = await db.fetch(STATE, {"thread": key})
    return from_row(rows[0][0] if rows else None)


async def start_thread(request: TurnRequest, key: uuid.UUID) -> Thread:
    """A thread that is not stored yet. If staff name a visitor's thread, it is a fork of that one."""
    thread = Thread(id=key, name=request.thread_name, by_staff=bool(request.staff))
    if request.staff and request.thread_id and (original := await _visitors_thread(request)):
        thread.forked_from_id = original
        thread.inherited = msgspec.to_builtins((await load(original)).history)
    return thread


async def _visitors_thread(request: TurnRequest) -> uuid.UUID | None:
    """The visitor's thread that staff mean, by its id or by its internal key."""
    name, own = request.thread_name, request.visitor_thread_key()
    rows = await db.fetch(
        """SELECT id FROM threads WHERE NOT by_staff AND (name = %(name)s OR id IN (%(own)s, %(key)s))
           ORDER BY id = %(own)s DESC LIMIT 5""",
        {"name": name, "own": own, "key": uuid.UUID(name) if is_uuid(name) else own},
    )
    found: list[uuid.UUID] = [key for (key,) in rows]
    if len(found) > 1 and found[0] != own:
        keys = ", ".join(key.hex for key in found)
        raise invalid(
            f"Several visitors' threads have this thread_id. Give one of their keys instead: {keys}"
        )
    return found[0] if found else None
