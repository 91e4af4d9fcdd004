"""A turn from question to answer, for every caller: the endpoint, a command or an evaluation."""

import asyncio
import logging

from chat.cache import entries, lookup
from chat.corpus import addresses, profile
from chat.models import ChatLog
from chat.pipeline import facade
from chat.pipeline.config import RagConfig
from chat.pipeline.ports import describe
from chat.pipeline.run import StepReport
from chat.runtime import tracing
from chat.turn import bursts, history, live, saved_settings, sharing, store
from chat.turn.record import Turn
from chat.turn.request import TurnRequest

logger = logging.getLogger(__name__)

Status = ChatLog.Status


class Caller:
    """Whoever waits for the answer. This one stays to the end, and reads the turn that is returned."""

    async def admitted(self, turn: Turn) -> None:
        """The turn is on disk, so its trace id may be shown."""

    async def step(self, report: StepReport) -> None:
        """A stage has ended."""

    async def leaves(self) -> None:
        """Returns if the caller goes away."""
        await asyncio.Future()

    async def deliver(self, turn: Turn) -> None:
        """The turn has ended, and `turn.log.status` tells how."""


async def take(request: TurnRequest, caller: Caller | None = None) -> Turn:
    """Until the turn is admitted, this can raise `RefusalError` or `db.Unavailable`."""
    config = request.config or await saved_settings.current()
    async with bursts.place(request, config):
        return await _steps(request, config, caller or Caller())


async def _steps(request: TurnRequest, config: RagConfig, caller: Caller) -> Turn:
    # 1. Load the site's profile, the visitor's page and the thread.
    site = config.profile_over(await profile.detected())
    page = await addresses.page_at(request.page_url) if request.page_url else None
    turn = Turn(request, config, await history.load(request), page, site)

    # 2. Cache. It comes before admission so that a hit, which has nothing left to do, takes one write.
    address = _cache_address(turn)
    if address and (entry := await lookup.find(address, config)):
        turn.note_hit(entry)
    claim = _claim(turn, address)

    # 3. Admit: charge the quota, store the log and claim the question, together.
    turn.remaining = await store.admit(
        turn.state.thread, turn.log, config, turn.rows, request.daily_limit(config), claim
    )
    tracing.trace_id.set(turn.log.trace_id)
    await caller.admitted(turn)

    if turn.log.status == Status.RUNNING:
        try:
            # 4. Run the engine, or share the run of the turn that has the claim.
            await _run(turn, caller, claim)
            if address and turn.run and (new := await entries.entry_for(address, turn.log, turn.run)):
                turn.rows.append(new)
        finally:
            # 5. Close: one transaction stores everything. An answer that is not stored is not sent.
            closing = store.close(turn.state.thread, turn.log, config, turn.rows, turn.meter)
            if not await asyncio.shield(closing):
                turn.log.status = Status.INTERRUPTED

    # 6. Send.
    await caller.deliver(turn)

    # 7. Later: Celery sweeps up the rows that `store.turn_closed` added to the last write.
    return turn


def _cache_address(turn: Turn) -> entries.Address | None:
    """None if the turn goes without the cache. In a thread, only its opening question stands alone."""
    question, state = entries.normal_form(turn.request.question), turn.state
    stands_alone = not state.history.turns or entries.normal_form(state.opening_question) == question
    wanted = turn.config.semantic_cache_enabled and not turn.request.bypass_cache
    if not (wanted and stands_alone):
        return None
    return entries.address(question, turn.config, turn.profile, turn.log.page_url)


def _claim(turn: Turn, address: entries.Address | None) -> sharing.Claim | None:
    """A run is shared where the cache could keep its answer: only the question and the site shape it."""
    if address and not turn.log.cached and not turn.state.history.turns:
        return sharing.Claim(address.key, turn.log)
    return None


async def _run(turn: Turn, caller: Caller, claim: sharing.Claim | None) -> None:
    """Ends the turn, one way or another. The model calls are stopped once nobody waits for them."""
    has_left = False

    async def stop_when_unwanted() -> None:
        nonlocal has_left
        await caller.leaves()
        has_left = True
        if claim:
            await claim.unwanted()

    working = asyncio.create_task(_answer(turn, caller, claim))
    watching = asyncio.create_task(stop_when_unwanted())
    watching.add_done_callback(lambda _: working.cancel())
    renewing = claim and asyncio.create_task(claim.renew())
    try:
        await working
        turn.end(Status.ABANDONED if has_left else Status.COMPLETED)
    except asyncio.CancelledError:
        turn.end(Status.ABANDONED if has_left else Status.INTERRUPTED)
        if not watching.done():
            raise
    except Exception as error:
        logger.exception("The turn failed")
        turn.end(Status.FAILED, describe(error))
    finally:
        watching.cancel()
        if renewing:
            renewing.cancel()


async def _answer(turn: Turn, caller: Caller, claim: sharing.Claim | None) -> None:
    if claim and (result := await claim.result_of_another()):
        turn.note_shared(result)
        return
    run, models, index = await live.start(turn.input)
    metered = turn.begin(run, models, await saved_settings.current())
    async with asyncio.timeout(live.time_allowed(turn.config)):
        await facade.execute(run, metered, index, caller.step)
