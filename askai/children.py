"""The `askai` commands that `serve` runs as its children. None outlives it, even if it is killed."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

logger = logging.getLogger(__name__)

RESTART_SECONDS = 2  # The least time between two starts, so that a child that cannot start does not spin.
ORPHAN_SECONDS = 4
_MARK = "ASKAI_CHILD"


class Child:
    def __init__(self, *arguments: str, pass_fds: Sequence[int] = ()) -> None:
        self.arguments, self._pass_fds = arguments, pass_fds
        self._start()

    def _start(self) -> None:
        self._started = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "askai", *self.arguments],
            env=os.environ | {_MARK: "1"},
            stdin=subprocess.PIPE,  # Never written to. It closes when this process ends, however it ends.
            pass_fds=self._pass_fds,
            process_group=0,  # Ctrl-C reaches the parent alone, which then stops things in order.
        )

    def revive(self) -> None:
        if self.process.poll() is not None and time.monotonic() > self._started + RESTART_SECONDS:
            logger.error(
                "`%s` ended with status %d; restarting it", self.arguments[0], self.process.returncode
            )
            self.kill()
            self._start()

    def wait(self, seconds: float) -> bool:
        """Whether it ended in that time."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(seconds)
        return self.process.returncode is not None

    def kill(self) -> None:
        """End it at once, with any process that it started."""
        with suppress(ProcessLookupError, PermissionError):  # How Linux and macOS say that none is left.
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.__exit__(None, None, None)


def end_with_parent() -> None:
    if os.environ.pop(_MARK, ""):
        threading.Thread(target=_await_orphaning, name="askai-parent", daemon=True).start()


def _await_orphaning() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(ORPHAN_SECONDS)
    os.killpg(0, signal.SIGKILL)
