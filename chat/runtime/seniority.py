"""Places that go to whoever arrived at the server first, and not to whoever joined this queue first.

A turn queues for Postgres several times. If it went to the back each time, a crowd would advance in step,
and everyone in it would wait as long as the last.
"""

import asyncio
import heapq
import itertools
import time
from contextvars import ContextVar

STEP_BACK_SECONDS = 2

_arrived: ContextVar[float] = ContextVar("arrived")
_behind: ContextVar[int] = ContextVar("behind", default=0)


def arrive(behind: int = 0) -> None:
    """From now on, this task and those that it starts go before later arrivals.

    `behind` is how many turns its visitor already has under way.
    """
    _arrived.set(time.monotonic())
    _behind.set(behind)


def fair_place() -> float:
    """For slow work, where one visitor's burst must let others by. The lowest goes first."""
    return _arrived.get(time.monotonic()) + STEP_BACK_SECONDS * _behind.get()


class Places:
    def __init__(self, count: int) -> None:
        self.taken, self._count, self._tickets = 0, count, itertools.count()
        self._waiting: list[tuple[float, int, asyncio.Future[None]]] = []

    async def take(self, seconds: float) -> None:
        """Raises `TimeoutError` if none comes free in time."""
        if self.taken < self._count:
            self.taken += 1
            return
        given = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (_arrived.get(time.monotonic()), next(self._tickets), given))
        try:
            async with asyncio.timeout(seconds):
                await given
        except BaseException:
            if not given.cancel() and not given.cancelled():  # It was given one just as it gave up.
                self.give_back()
            raise

    def give_back(self) -> None:
        while self._waiting:
            if not (given := heapq.heappop(self._waiting)[-1]).done():
                given.set_result(None)
                return
        self.taken -= 1
