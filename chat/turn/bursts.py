"""A bound on the turns that one visitor has under way in this process. The rest of a burst waits outside."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from chat.pipeline.config import RagConfig
from chat.runtime import seniority
from chat.turn.request import TurnRequest

FEWEST_AT_ONCE, SHARE_AT_ONCE = 8, 0.2
"""Of the daily quota, so that an address or a key that is allowed more questions may ask more at once."""


@dataclass(slots=True)
class _Burst:
    places: asyncio.Semaphore
    turns: int = 0


_bursts: dict[str, _Burst] = {}


@asynccontextmanager
async def place(request: TurnRequest, config: RagConfig) -> AsyncIterator[None]:
    key = request.charged_to.key if request.charged_to else ""
    if not key:
        seniority.arrive()
        yield
        return
    if key not in _bursts:
        most = max(FEWEST_AT_ONCE, int(SHARE_AT_ONCE * request.daily_limit(config)))
        _bursts[key] = _Burst(asyncio.Semaphore(most))
    burst = _bursts[key]
    seniority.arrive(behind=burst.turns)
    burst.turns += 1
    try:
        async with burst.places:
            yield
    finally:
        burst.turns -= 1
        if not burst.turns:
            del _bursts[key]
