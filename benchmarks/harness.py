"""What the benchmarks share: a throwaway installation, and visitors who ask it questions."""

import asyncio
import json
import random
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import aiohttp

from tests.support.installation import Installation


@contextmanager
def installation(**variables: str) -> Iterator[Installation]:
    """A new data folder, with these environment variables and no daily limit in the way."""
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder, "home"), **variables) as askai:
        askai.run("config", "visitor_daily_limit=1000000000", "daily_token_budget=0")
        yield askai


@dataclass
class Result:
    seconds: float
    outcome: str
    """The `done` event's outcome, or what came in its place."""
    trace_id: str = ""
    done: dict = field(default_factory=dict)


def session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), timeout=aiohttp.ClientTimeout(180))


async def ask(http: aiohttp.ClientSession, url: str, message: str) -> Result:
    started, trace_id, done = time.perf_counter(), "", {}
    try:
        async with http.post(f"{url}/api/chat", json={"message": message}) as response:
            trace_id = response.headers.get("X-Trace-Id", "")
            _, found, data = (await response.text()).rpartition("event: done\ndata: ")
        done = json.loads(data) if found else {}
        outcome = done.get("outcome") or ("error event" if response.ok else f"HTTP {response.status}")
    except (aiohttp.ClientError, TimeoutError):
        outcome = "connection lost"
    return Result(time.perf_counter() - started, outcome, trace_id, done)


async def load(url: str, questions: Iterable[str], clients: int, *, pause: float = 0) -> list[Result]:
    """Each client asks the next question, and pauses, until there are none."""
    pending, results = iter(questions), []

    async def client(http: aiohttp.ClientSession) -> None:
        for question in pending:
            results.append(await ask(http, url, question))
            await asyncio.sleep(pause and random.uniform(0, 2 * pause))  # Keeps clients out of step.

    async with session() as http:
        await asyncio.gather(*(client(http) for _ in range(clients)))
    return results


def measure(url: str, questions: Iterable[str], clients: int) -> dict:
    started = time.perf_counter()
    results = asyncio.run(load(url, questions, clients))
    elapsed, seconds = time.perf_counter() - started, sorted(result.seconds for result in results)
    return {
        "outcomes": dict(Counter(result.outcome for result in results)),
        "cached": sum(result.done.get("cached", False) for result in results),
        "per_second": round(len(results) / elapsed, 1),
        "p50_ms": round(seconds[len(seconds) // 2] * 1000, 2),
        "p99_ms": round(seconds[len(seconds) * 99 // 100] * 1000, 2),
    }
