"""`/healthz`: 200 while a turn can be stored. It checks no Host, so that a probe can call it by address."""

import asyncio
import fcntl
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from django.conf import settings

from chat.runtime.fresh import Fresh
from observability.alerts import storage

logger = logging.getLogger(__name__)

DATABASE_SECONDS = 3


@contextmanager
def indexing() -> Iterator[None]:
    """Have this data folder's web processes report that they are not ready."""
    with (settings.ASKAI_HOME / "indexing.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _is_indexing() -> bool:
    with (settings.ASKAI_HOME / "indexing.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


# Anyone may call the check, and it writes. So a trial that succeeds stands for a second.
_recent_trial, _one_at_a_time = Fresh(storage.rehearse, seconds=1), asyncio.Lock()


async def _status() -> str:
    """Chat needs Postgres and nothing else, so Redis, workers and providers have no say."""
    try:
        async with asyncio.timeout(DATABASE_SECONDS), _one_at_a_time:
            await _recent_trial.get()
    except (psycopg.Error, TimeoutError) as error:
        logger.warning("The database failed a health check: %r", error)
        return "cannot store" if getattr(error, "sqlstate", None) else "no database"
    return "indexing" if _is_indexing() else "ok"


async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
    status = await _status()
    headers = [(b"content-type", b"application/json"), (b"cache-control", b"no-store")]
    await send({"type": "http.response.start", "status": 200 if status == "ok" else 503, "headers": headers})
    await send({"type": "http.response.body", "body": json.dumps({"status": status}).encode()})
