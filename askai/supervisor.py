"""The whole product as a family of processes: web servers, and Celery's workers and beat."""

import signal
import socket
import time
from typing import NoReturn, Self

from askai.children import Child
from askai.web import CANCEL_SECONDS, DRAIN_SECONDS

POLL_SECONDS = 0.1
WORKER_SECONDS = 2  # A task that is cut short leaves its row, and is taken up at the next start.


class Supervisor:
    def __init__(self, listener: socket.socket, processes: int) -> None:
        self._listener, self._processes = listener, processes
        self._webs: list[Child] = []
        self._workers: list[Child] = []
        self._jobs: list[Child] = []
        self._signal: int | None = None

    def __enter__(self) -> Self:
        for number in DRAIN_SECONDS:
            signal.signal(number, self._pass_on)
        return self

    def start_web(self) -> None:
        fd = self._listener.fileno()  # Held here too, so that visitors queue while a web process restarts.
        self._webs = [Child("web", "--fd", str(fd), pass_fds=[fd]) for _ in range(self._processes)]

    def start_workers(self) -> None:
        self._workers = [Child("worker", "quick", "--beat"), Child("worker", "slow")]

    def run(self, *arguments: str) -> bool:
        """Run a command to its end, and say whether it succeeded."""
        self._jobs.append(job := Child(*arguments))
        while not job.wait(POLL_SECONDS):
            self._tend()
        self._jobs.remove(job)  # Its process id may be another program's by the time that this one stops.
        job.kill()
        return job.process.returncode == 0

    def wait(self) -> NoReturn:
        while True:
            self._tend()
            time.sleep(POLL_SECONDS)

    def _tend(self) -> None:
        """Restart any child that has died. Leaves by `SystemExit` once asked to stop."""
        if self._signal:
            raise SystemExit
        for child in self._webs + self._workers:
            child.revive()

    def _pass_on(self, number: int, _frame: object) -> None:
        self._signal = number
        for web in self._webs:
            web.process.send_signal(number)

    def __exit__(self, *exception: object) -> None:
        self._listener.close()
        if self._signal is None:
            self._pass_on(signal.SIGINT, None)
        for child in self._workers + self._jobs:
            child.process.terminate()
        deadline = time.monotonic() + WORKER_SECONDS
        for child in self._workers + self._jobs:
            child.wait(max(0, deadline - time.monotonic()))
            child.kill()
        for web in self._webs:
            web.wait(DRAIN_SECONDS[self._signal or signal.SIGINT] + CANCEL_SECONDS + 2)
            web.kill()
