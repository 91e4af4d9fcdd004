"""A turn from its admission to its closing, for any caller: the endpoint, a command or an evaluation."""

import asyncio
import logging
import time
from typing import Self

from django.db.models import Model

from chat.cache import entries
from chat.models import ChatLog
from chat.pipeline.config import RagConfig
from chat.pipeline.engine import OnStep
from chat.pipeline.ports import describe
from chat.pipeline.run import Run, RunInput
from chat.runtime import db, tracing
from chat.turn import checkpoints, ledger, limits, live, logs, opening, saved_settings
from chat.turn.opening import Opening
from chat.turn.request import TurnRequest

logger = logging.getLogger(__name__)

Status = ChatLog.Status
CLOSE_ATTEMPTS = 4  # Each waits for a connection, so together they outlast a restart of Postgres.


class Turn:
    def __init__(self, request: TurnRequest, config: RagConfig, start: Opening) -> None:
        self.request, self.config, self._start, self._began = request, config, start, time.perf_counter()
        self.log = logs.opened(request, start.thread.id, start.state.history, config, start.index_version)
        self.run: Run | None = None
        self.remaining: int | None = None
        self._rows: list[Model] = []
        self._abandoned = False
        self._work: asyncio.Task[None] | None = None

    @classmethod
    async def admit(cls, request: TurnRequest) -> Self:
        """Charge the quota and log the turn. Raises `RefusalError`, or `db.Unavailable`."""
        config = request.config or await saved_settings.current()
        start = opening.from_memory(request, config) or await opening.read(request, config)
        repeat = start.repeat
        if repeat and repeat.index_version == start.index_version and not repeat.has_expired(config):
            turn = cls(request, config, start)
            logs.note_hit(turn.log, repeat)  # Nothing is left to do, so one write both opens and closes it.
            turn._conclude()
            try:
                return await turn._admit()
            except ledger.NotAdmittedError:  # The entry no longer holds, or the quota is used.
                start = await opening.read(request, config)
        try:
            return await cls(request, config, start)._admit()
        except ledger.NotAdmittedError:
            raise limits.quota_reached(config.visitor_daily_limit) from None

    async def _admit(self) -> Self:
        tracing.trace_id.set(self.log.trace_id)
        self.remaining = await ledger.admit(self._start.thread, self.log, self.config, self._rows)
        return self

    async def answer(self, on_step: OnStep | None = None) -> None:
        """Answer from the cache or the pipeline, and store the outcome. `log.status` tells how it went."""
        if self.log.status != Status.RUNNING:
            return
        try:
            self._work = asyncio.create_task(self._find_answer(on_step))
            if self._abandoned:
                self._work.cancel()
            await self._work
        except asyncio.CancelledError:
            self.log.status = Status.ABANDONED if self._abandoned else Status.INTERRUPTED
            if not self._abandoned:
                raise
        except Exception as error:
            logger.exception("The turn failed")
            self.log.status, self.log.error = Status.FAILED, describe(error)
        finally:
            await asyncio.shield(self._close())

    def abandon(self) -> None:
        """The visitor has left: stop the model calls."""
        self._abandoned = True
        if self._work:
            self._work.cancel()

    async def _find_answer(self, on_step: OnStep | None) -> None:
        start, log = self._start, self.log
        if entry := await self._cached():
            logs.note_hit(log, entry)
            return
        self.run = run = Run(RunInput(log.question, self.config, start.state.history), start.index_version)
        log.run_start_ms = self._elapsed_ms()
        try:
            await live.execute(
                run, budget_spent=start.budget_spent, on_step=on_step, languages=start.languages
            )
        finally:
            logs.note_run(log, run)
            self._rows += logs.rows_of_run(log, run)
        if start.address and (new_entry := await entries.entry_for(start.address, log, run)):
            self._rows.append(new_entry)

    async def _cached(self) -> entries.Entry | None:
        start = self._start
        if start.repeat and await entries.still_holds(start.repeat, start.index_version, self.config):
            return start.repeat
        if start.address and start.may_be_reworded:
            for entry in await entries.reworded(start.address, self.config):
                if await entries.still_holds(entry, start.index_version, self.config):
                    return entry
        return None

    def _elapsed_ms(self) -> float:
        return round((time.perf_counter() - self._began) * 1000, 3)

    def _conclude(self) -> None:
        self.log.duration_ms = self._elapsed_ms()
        completed = self.log.status == Status.COMPLETED
        if completed and (
            checkpoint := checkpoints.if_due(self._start.state, self.log, self.run, self.config)
        ):
            self._rows.append(checkpoint)

    async def _close(self) -> None:
        """An answer that could not be stored is not sent. The sweep closes such a turn and refunds it."""
        self._conclude()
        for attempt in range(1, CLOSE_ATTEMPTS + 1):
            try:
                if await ledger.close(self._start.thread, self.log, self.config, self._rows):
                    return
                break
            except db.Unavailable as error:
                logger.warning("Attempt %d to store the turn failed: %s", attempt, error)
        self.log.status = Status.INTERRUPTED


async def ask(request: TurnRequest) -> Turn:
    turn = await Turn.admit(request)
    await turn.answer()
    return turn
