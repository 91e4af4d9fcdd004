"""All that a turn reads before it is admitted, in one round trip."""

import uuid
from dataclasses import dataclass

import msgspec

from chat.cache import entries
from chat.models import Thread
from chat.pipeline.config import RagConfig
from chat.pipeline.run import History
from chat.runtime import db
from chat.turn import history, limits
from chat.turn.history import ThreadState
from chat.turn.request import TurnRequest

_READ = f"""
    SELECT (SELECT coalesce(max(version), 0) FROM index_state), ({limits.TOKENS_TODAY}),
           ({history.STATE}), ({entries.EXACT}), ({entries.ANY_ALIKE}), (SELECT passages FROM index_state)
"""
_NOWHERE = entries.Address("", uuid.UUID(int=0), uuid.UUID(int=0))


@dataclass(frozen=True, slots=True)
class Opening:
    thread: Thread
    state: ThreadState
    index_version: int
    budget_spent: bool
    address: entries.Address | None
    """None if this turn does not use the cache."""
    repeat: entries.Entry | None
    """The entry for these very words, which may be stale."""
    may_be_reworded: bool
    languages: tuple[str, ...] = ()


def _uses_cache(request: TurnRequest, config: RagConfig) -> bool:
    return config.semantic_cache_enabled and not request.bypass_cache


def from_memory(request: TurnRequest, config: RagConfig) -> Opening | None:
    """A new thread that repeats a recent question needs no read: its admission checks the entry."""
    if request.thread_id or not _uses_cache(request, config):
        return None
    address = entries.address(request.question, config)
    if (entry := entries.remembered(address.key)) is None or entry.has_expired(config):
        return None
    thread = Thread(id=request.thread_key(), name=request.thread_name, by_staff=bool(request.staff))
    return Opening(thread, ThreadState(), entry.index_version, False, address, entry, False)


async def read(request: TurnRequest, config: RagConfig) -> Opening:
    key = request.thread_key()
    uses_cache = _uses_cache(request, config)
    address = entries.address(request.question, config) if uses_cache else _NOWHERE
    params = {"today": limits.today(), "thread": key, "key": address.key, "signature": address.signature}
    ((index_version, tokens, stored, repeat, alike, languages),) = await db.fetch(_READ, params)

    thread = Thread(id=key, name=request.thread_name) if stored else await history.start_thread(request, key)
    state = history.from_row(stored)
    if thread.inherited:
        state = ThreadState(msgspec.convert(thread.inherited, History))
    if state.history.turns and entries.normal_form(state.opening_question or "") != address.question:
        uses_cache = False
    return Opening(
        thread,
        state,
        index_version,
        limits.over_budget(config, tokens),
        address if uses_cache else None,
        entries.remember(address.key, entries.read(repeat)) if uses_cache and repeat else None,
        uses_cache and alike,
        tuple(languages or ()),
    )
