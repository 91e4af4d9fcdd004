"""One event loop a process, so that connections outlive the call that opened them.

A web process runs on its server's loop. Commands and Celery workers get one on a background thread.
"""

import asyncio
import atexit
import os
import threading
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

_lock = threading.Lock()
_loop: asyncio.AbstractEventLoop | None = None
_cleanups: list[Callable[[], Awaitable[object]]] = []


def adopt(loop: asyncio.AbstractEventLoop) -> None:
    """Make a server's loop this process's loop. Call it before anything calls `wait`."""
    global _loop
    _loop = loop


def home() -> asyncio.AbstractEventLoop:
    global _loop
    with _lock:
        if _loop is None:
            _loop = asyncio.new_event_loop()
            threading.Thread(target=_loop.run_forever, name="askai-loop", daemon=True).start()
        return _loop


def wait(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine from synchronous code: a command, a task or an admin view."""
    future = asyncio.run_coroutine_threadsafe(work, home())
    try:
        return future.result()
    finally:
        future.cancel()  # Stops the work when the waiting thread is interrupted.


def at_exit(cleanup: Callable[[], Awaitable[object]]) -> None:
    """Have something that lives on the loop closed when the process ends."""
    _cleanups.append(cleanup)


async def clean_up() -> None:
    while _cleanups:
        await _cleanups.pop()()


@atexit.register
def finish() -> None:
    if _loop is not None and _loop.is_running():
        wait(clean_up())


def _forget() -> None:
    global _loop
    _loop = None
    _cleanups.clear()


os.register_at_fork(after_in_child=_forget)
