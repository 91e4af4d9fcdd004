"""Ask AI as an owner runs it: real commands and processes, on a data folder of their own."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import psycopg

from askai.embedded.postgres import Postgres

ASKAI = [sys.executable, "-m", "askai"]
OWNERS = ("ASKAI_", "LANGFUSE_", "DATABASE_URL", "REDIS_URL", "PG")


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still false after {seconds} s: {condition}")
        time.sleep(0.05)
    return result


class Installation:
    """Keyword arguments are environment variables. Leaving the `with` block ends all that it started."""

    def __init__(self, home, **variables):
        self.home = Path(home).resolve()
        self.log = self.home.with_suffix(".log")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(OWNERS)}
        # A site that is indexed for a test or a benchmark may name its real host.
        own = {"ASKAI_HOME": str(self.home), "ASKAI_CHECK_LIVE_SITE": "off"}
        self.environment = inherited | own | variables
        self.started = []

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in self.started:
            process.send_signal(signal.SIGINT)
        for process in self.started:
            with suppress(subprocess.TimeoutExpired):
                process.wait(20)
            process.kill()
        until(lambda: not self.processes())

    def run(self, *arguments, check=True):
        command = [*ASKAI, *map(str, arguments)]
        result = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        if check and result.returncode:
            raise RuntimeError(f"askai {arguments[0]} failed:\n{result.stdout}{result.stderr}")
        return result

    def start(self, *arguments):
        with self.log.open("a") as log:
            command = [*ASKAI, *map(str, arguments)]
            process = subprocess.Popen(
                command, env=self.environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        self.started.append(process)
        return process

    def serve(self, *arguments):
        """Start `askai serve` on a free port, and return it once it is healthy. `url` is then its address."""
        seen = len(self.output())
        process = self.start("serve", "--port", "0", *arguments)
        banner = re.compile(r"Chat +(\S+)/")
        until(lambda: banner.search(self.output(), seen) or process.poll() is not None, 900)
        if process.returncode is not None:
            raise RuntimeError(f"askai serve failed:\n{self.output()[seen:]}")
        self.url = (self.home / "address").read_text()
        until(self.healthy)
        return process

    def healthy(self):
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/healthz", verify=False).status_code == 200
        return False

    def output(self):
        return self.log.read_text() if self.log.exists() else ""

    def processes(self, containing=""):
        """The live processes of this data folder, oldest first, with that text in their command line."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                ours = process.environ().get("ASKAI_HOME") == str(self.home)
                ours = ours or Path(process.cwd()).parent == self.home
                if ours and containing in " ".join(process.cmdline()):
                    found.append(process)
        return sorted(found, key=lambda process: (process.create_time(), process.pid))

    def sql(self, query, params=None):
        """Rows from the embedded Postgres, which must be running."""
        with psycopg.connect(Postgres(self.home).url(), autocommit=True) as db:
            cursor = db.execute(query, params)
            return cursor.fetchall() if cursor.description else []
