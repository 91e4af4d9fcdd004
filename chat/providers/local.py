"""Local models for the event loop: loaded in the background, and shared fairly between visitors."""

import asyncio
import functools
import itertools
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import PriorityQueue
from typing import TypeVar

from chat.providers.encoder import Encoder
from chat.providers.errors import ProviderError
from chat.runtime import seniority

T = TypeVar("T")

# Enough to read a converted model from disk. A download takes longer, and turns go on without the model.
LOAD_WAIT_SECONDS = 8
RETRY_SECONDS = 30
QUEUE_SECONDS = 30
"""A late answer beats a different one, so a job waits this long before its turn goes on without it."""
LANES = min(os.cpu_count() or 1, 4)


def load(name: str, *, lanes: int = 1) -> Encoder:
    try:
        return Encoder(name, lanes=lanes)
    except Exception as error:  # The hub, the disk and three libraries each fail in ways of their own.
        raise ProviderError(f"{name} could not be loaded: {type(error).__name__}: {error}") from error


class LocalModel:
    def __init__(self, name: str) -> None:
        self.name, self._tickets = name, itertools.count()
        self._jobs: PriorityQueue[tuple[float, int, Callable[[], None]]] = PriorityQueue()
        self._threads = ThreadPoolExecutor(LANES, "askai-model")
        self._start_loading()

    def _start_loading(self) -> None:
        def work() -> None:
            try:
                loading.set_result(load(self.name, lanes=LANES))
            except ProviderError as error:
                loading.set_exception(error)

        loading: Future[Encoder] = Future()
        loading.set_running_or_notify_cancel()  # A waiter that gives up must not cancel it for the rest.
        self._loading, self._started = loading, time.monotonic()
        threading.Thread(target=work, name="askai-load", daemon=True).start()  # Exit waits for no download.

    async def loaded(self) -> Encoder:
        """Wait for the model, however long its download takes."""
        failed = self._loading.done() and self._loading.exception()
        if failed and time.monotonic() - self._started > RETRY_SECONDS:
            self._start_loading()
        if not self._loading.done():
            return await asyncio.wrap_future(self._loading)
        if error := self._loading.exception():
            raise ProviderError(str(error))
        return self._loading.result()

    async def run(self, job: Callable[[Encoder], T]) -> T:
        try:
            async with asyncio.timeout(self._started + LOAD_WAIT_SECONDS - time.monotonic()):
                encoder = await self.loaded()
        except TimeoutError:
            raise ProviderError(f"{self.name} is still being downloaded or loaded") from None
        result: Future[T] = Future()

        def work() -> None:
            if result.set_running_or_notify_cancel():
                try:
                    result.set_result(job(encoder))
                except Exception as error:
                    result.set_exception(error)

        self._jobs.put((seniority.fair_place(), next(self._tickets), work))
        self._threads.submit(lambda: self._jobs.get()[-1]())  # Whichever job is first by then.
        try:
            return await asyncio.wait_for(asyncio.wrap_future(result), QUEUE_SECONDS)
        except TimeoutError:
            raise ProviderError(f"{self.name} was busy for {QUEUE_SECONDS} s") from None


@functools.cache
def model(name: str) -> LocalModel:
    """This process's copy of a model. The first call starts to load it."""
    return LocalModel(name)


os.register_at_fork(after_in_child=model.cache_clear)
