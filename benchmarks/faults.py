"""Break one thing at a time in a real `askai serve` under load, then count what was lost.

python -m benchmarks.faults [FAULT ...]
"""

import asyncio
import itertools
import json
import math
import signal
import socket
import struct
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import psutil

from benchmarks import harness, stand_ins
from tests.support.installation import Installation, until
from tests.support.model_server import DIE, HANG

CLIENTS = 4
OUTAGE_SECONDS = 6
INGEST_PAGES = 3000
STALLED_SECONDS = 120
UNSETTLED = """
    SELECT 1 FROM chat_logs WHERE status = 'running'
    UNION ALL SELECT 1 FROM exports
    UNION ALL SELECT 1 FROM shadow_runs WHERE status = 'pending'
"""
SETTINGS = (
    "shadow_mode_enabled=true",
    "shadow_daily_limit=1000000",
    "semantic_cache_enabled=false",
    "reranker_enabled=false",
    "model_timeout_seconds=3",
    "run_timeout_seconds=15",
)


class Faults:
    """Each method does its damage, and returns once the damage has stopped."""

    def __init__(self, askai: Installation, provider: stand_ins.Provider) -> None:
        self._askai, self._provider = askai, provider
        self._serve = askai.serve(*stand_ins.SITE)
        self._port = urlsplit(askai.url).port

    def daphne_killed(self) -> None:
        self._oldest("askai web").kill()

    def workers_killed(self) -> None:
        for worker in self._askai.processes("askai worker"):
            with suppress(psutil.NoSuchProcess):
                worker.kill()

    def postgres_restarted(self) -> None:
        self._oldest("bin/postgres -D").send_signal(signal.SIGINT)

    def postgres_killed(self) -> None:
        self._oldest("bin/postgres -D").kill()

    def redis_down(self) -> None:
        keeper = (redis := self._oldest("redis-server unixsocket")).parent()
        keeper.suspend()  # It would have Redis back at once.
        redis.kill()
        time.sleep(OUTAGE_SECONDS)
        keeper.resume()

    def redis_hung(self) -> None:
        (redis := self._oldest("redis-server unixsocket")).suspend()
        time.sleep(OUTAGE_SECONDS * 3)  # Past the workers' socket timeout.
        redis.resume()

    def provider_hangs(self) -> None:
        self._provider_fails(HANG)

    def provider_rate_limits(self) -> None:
        self._provider_fails(429)

    def provider_dies_mid_reply(self) -> None:
        self._provider_fails(DIE)

    def visitors_disconnect(self) -> None:
        for n in range(50):
            with self._raw_question() as visitor:
                time.sleep(n / 200)
                if n % 2:  # A reset, in place of a polite close.
                    visitor.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    def visitors_never_read(self) -> None:
        with ExitStack() as visitors:
            for _ in range(50):
                visitors.enter_context(self._raw_question())
            time.sleep(OUTAGE_SECONDS)

    def serve_terminated(self) -> None:
        self._start_again(signal.SIGTERM)

    def everything_killed(self) -> None:
        for process in self._askai.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._start_again(signal.SIGKILL)

    def ingest_killed(self) -> None:
        folder = self._askai.home.with_name("notes")
        folder.mkdir()
        for page in range(INGEST_PAGES):
            sections = (f"## Part {n}\n\nSeedling {page} needs {n} cups of water.\n" for n in range(3))
            (folder / f"{page}.md").write_text("\n".join([f"# Garden note {page}\n", *sections]))
        command = ("ingest", folder, "--base-url", "https://garden.example", "--no-wait")
        ingest, stored = self._askai.start(*command), "SELECT count(*) FROM pages WHERE url LIKE '%garden%'"
        until(lambda: self._askai.sql(stored)[0][0], 300)
        ingest.kill()
        assert self._askai.sql(stored)[0][0] < INGEST_PAGES, "the ingest ended before it was killed"
        self._askai.run(*command)
        assert self._askai.sql(stored)[0][0] == INGEST_PAGES
        self._askai.run("sources", "--remove", folder.name)

    def _start_again(self, number: int) -> None:
        self._serve.send_signal(number)
        self._serve.wait()
        self._serve = self._askai.start("serve", "--port", self._port)

    def _oldest(self, command: str) -> psutil.Process:
        return next(p for p in self._askai.processes(command) if "keeper.py" not in " ".join(p.cmdline()))

    def _provider_fails(self, fault: object) -> None:
        self._provider.fault = fault
        time.sleep(OUTAGE_SECONDS)
        self._provider.fault = None

    def _raw_question(self) -> socket.socket:
        body = json.dumps({"message": stand_ins.QUESTIONS[0]})
        head = "POST /api/chat HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        visitor = socket.create_connection(("127.0.0.1", self._port))
        visitor.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        return visitor


def under_load(askai: Installation, fault) -> dict:
    """Run one fault, and keep asking until a new question is answered again."""
    began, over = time.time(), threading.Event()
    questions = itertools.takewhile(lambda _: not over.is_set(), itertools.cycle(stand_ins.QUESTIONS))
    with ThreadPoolExecutor() as threads:
        results = threads.submit(asyncio.run, harness.load(askai.url, questions, CLIENTS, pause=0.25))
        try:
            time.sleep(2.5)
            fault()
            ended = time.monotonic()
            until(lambda: "answered" in harness.measure(askai.url, stand_ins.QUESTIONS[:1], 1)["outcomes"])
            back = time.monotonic() - ended
            time.sleep(2)
        finally:
            over.set()
    return {"period": (began, time.time()), "results": results.result(), "back": back}


def settle(askai: Installation) -> None:
    """Wait for the later work, for as long as it shrinks. What never gets done is counted as lost."""
    fewest, since = math.inf, time.monotonic()
    while fewest and time.monotonic() < since + STALLED_SECONDS:
        time.sleep(1)
        if (waiting := len(askai.sql(UNSETTLED))) < fewest:
            fewest, since = waiting, time.monotonic()


def audit(
    askai: Installation, spans: list, period: tuple, results: list[harness.Result], back: float
) -> dict:
    rows = askai.sql(
        "SELECT replace(id::text, '-', ''), l.status, s.status FROM chat_logs l"
        " LEFT JOIN shadow_runs s ON s.turn_id = l.id"
        " WHERE l.created_at BETWEEN to_timestamp(%s) AND to_timestamp(%s)",
        period,
    )
    status = {trace: turn for trace, turn, _ in rows}
    copies = Counter((span.trace_id, span.id) for span in spans if span.trace_id in status)
    return {
        "streams": Counter(result.outcome for result in results if result.trace_id),
        "turned_away": Counter(result.outcome for result in results if not result.trace_id),
        "logs": Counter(status.values()),
        "shadow_runs": Counter(shadow for _, _, shadow in rows if shadow),
        "seconds_to_next_answer": round(back, 1),
        "lost": {
            "done_not_stored": sum(status.get(r.trace_id) != "completed" for r in results if r.done),
            "still_running": sum(turn == "running" for turn in status.values()),
            "traces_missing": len(status.keys() - {trace for trace, _ in copies}),
            "spans_doubled": sum(count > 1 for count in copies.values()),
            "shadows_missing": sum(t == "completed" and s in (None, "pending") for _, t, s in rows),
        },
    }


def main(names: list[str]) -> int:
    with stand_ins.running() as (provider, tracer, variables), harness.installation(**variables) as askai:
        askai.run("config", *SETTINGS)
        faults, trials = Faults(askai, provider), {}
        for name in names or [name for name in vars(Faults) if not name.startswith("_")]:
            print(name, file=sys.stderr)
            trials[name] = under_load(askai, getattr(faults, name))
        settle(askai)
        reports = {name: audit(askai, tracer.spans, **trial) for name, trial in trials.items()}
        print(askai.output(), file=sys.stderr)
    for name, report in reports.items():
        print(json.dumps({"fault": name, **report}))
    return any(any(report["lost"].values()) for report in reports.values())


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
