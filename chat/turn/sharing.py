"""One run for all who ask the same new question at once, in any process.

The first turn claims the question as it is admitted. The others wait for its log, and are then served from it
as a hit is from an entry. If its run ends without a result, one of them claims the question in its place.
"""

import asyncio
import logging
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from weakref import WeakValueDictionary

from chat.cache.lookup import Entry
from chat.models import ChatLog, Step
from chat.runtime import db
from chat.turn.budget import SHARE_SPENT

logger = logging.getLogger(__name__)

RENEW_SECONDS = 4  # Most runs have ended by then.
HOLD_SECONDS = 10
POLL_SECONDS = 0.1
WANTED_SECONDS = 2

# A run is shared while it goes on, on the index as it is now. Once it has ended, only its entry can be: a
# turn may have missed that by a moment.
CLAIM = f"""
    claim AS (
        INSERT INTO claims (key, turn, index_version, held_until)
        SELECT %(key)s, %(id)s, (SELECT coalesce(max(version), 0) FROM index_state),
               now() + interval '{HOLD_SECONDS} s' FROM gate
        ON CONFLICT (key) DO UPDATE SET (turn, index_version, held_until, wanted_until) =
            (excluded.turn, excluded.index_version, excluded.held_until, NULL)
        WHERE claims.held_until < now() OR claims.index_version < excluded.index_version OR (
            EXISTS (SELECT FROM chat_logs WHERE id = claims.turn AND status <> 'running')
            AND NOT EXISTS (SELECT FROM cache_entries WHERE turn_id = claims.turn)
        )
        RETURNING turn
    )
"""
"""A clause that has a row if the turn has got the claim. It does nothing unless `gate` has a row."""
_CLAIM_AGAIN = f"""
    WITH gate AS (UPDATE chat_logs SET deadline = now() + %(allowed)s WHERE id = %(id)s RETURNING id), {CLAIM}
    SELECT FROM gate
"""
_HOLDER = "SELECT turn FROM claims WHERE key = %(key)s"
_HELD = "key = %(key)s AND turn = %(id)s"
_RENEW = f"""
    UPDATE claims SET held_until = now() + interval '{HOLD_SECONDS} s' WHERE {_HELD} RETURNING {db.UNFLUSHED}
"""
_WANTED = f"SELECT FROM claims WHERE {_HELD} AND wanted_until > now()"
_WAIT = f"""
    WITH held AS (
        UPDATE claims SET wanted_until = now() + interval '{WANTED_SECONDS} s'
        WHERE {_HELD} AND held_until > now() RETURNING {db.UNFLUSHED}
    )
    SELECT EXISTS (SELECT FROM held), EXISTS (SELECT FROM chat_logs WHERE id = %(id)s AND status <> 'running')
"""
_AS_ENTRY = (
    *("question", "pk", "answer", "outcome", "confidence", "sources", "gaps", "focus"),
    *("index_version", "created_at"),
)


class SharedRunError(Exception):
    """The run that a turn waited for has failed, as its own would have."""


@dataclass(frozen=True, slots=True)
class Result:
    entry: Entry
    """If the cache did not keep the answer, its id is that of the turn."""
    related: list[dict[str, str]]
    only_for: str
    """The visitor whose spent share of the budget shaped the answer, if one's did."""


@dataclass
class _Awaited:
    """Another turn's run. Those who wait for it in one process ask Postgres one at a time."""

    key: uuid.UUID
    turn: uuid.UUID
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    _result: Result | None = None

    async def result(self) -> Result | None:
        async with self._lock:
            if not self._result and await self._ends():
                self._result = await _result_of(self.turn)
        return self._result

    async def _ends(self) -> bool:
        """False if it loses its claim first."""
        while True:
            with suppress(db.Unavailable):  # The run itself outlasts a restart of Postgres.
                ((held, ended),) = await db.fetch(_WAIT, {"key": self.key, "id": self.turn})
                if ended or not held:
                    return bool(ended)
            await asyncio.sleep(POLL_SECONDS)


_awaited: WeakValueDictionary[uuid.UUID, _Awaited] = WeakValueDictionary()


async def _result_of(turn: uuid.UUID) -> Result | None:
    fields = ("status", "visitor", "related", "cache_entries", *_AS_ENTRY)
    for status, visitor, related, entry_id, *rest in await db.select(
        ChatLog.objects.filter(pk=turn), *fields
    ):
        if status == ChatLog.Status.FAILED:
            raise SharedRunError(f"It waited for run {turn.hex}, which failed.")
        if (entry := Entry(entry_id or turn, *rest)).outcome:
            refused = await db.select(Step.objects.filter(turn=turn, error__contains=SHARE_SPENT), "pk")
            return Result(entry, related, visitor if refused else "")
    return None


class Claim:
    """A turn's part in the one run for its question."""

    def __init__(self, key: uuid.UUID, log: ChatLog) -> None:
        self._key, self._log = key, log
        self.params: dict[str, object] = {"key": key, "id": log.pk}
        self.is_held = False

    async def result_of_another(self) -> Result | None:
        """Wait for the run of whoever holds the claim. None once this turn holds it, and so is to run."""
        allowed: timedelta = self._log.deadline - self._log.created_at
        while not self.is_held:
            for (holder,) in await db.fetch(_HOLDER, self.params):
                if holder == self._log.pk:
                    self.is_held = True
                    return None
                async with asyncio.timeout(allowed.total_seconds()):
                    result = await _awaited.setdefault(holder, _Awaited(self._key, holder)).result()
                if result and result.only_for in ("", self._log.visitor):
                    return result
            if not await db.fetch(_CLAIM_AGAIN, self.params | {"allowed": allowed}):
                raise SharedRunError("The turn was erased while it waited.")
        return None

    async def renew(self) -> None:
        """Until it is cancelled."""
        while True:
            await asyncio.sleep(RENEW_SECONDS)
            try:
                if self.is_held:
                    await db.fetch(_RENEW, self.params)
            except db.Unavailable as error:
                logger.warning("Another turn may repeat this run, whose claim was not renewed: %s", error)

    async def unwanted(self) -> None:
        """Returns once nobody else waits for this turn's run."""
        while self.is_held and await db.fetch(_WANTED, self.params):  # noqa: ASYNC110
            await asyncio.sleep(WANTED_SECONDS / 4)
