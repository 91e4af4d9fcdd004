"""One embedded server, shared through two file locks by every command that uses its data folder.

Commands share the `lease` lock. The server and its keeper hold the `running` lock.
"""

import fcntl
import hashlib
import json
import os
import pwd
import signal
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from django.core.management import CommandError

from askai.embedded import keeper

START_SECONDS = 120  # Long enough for Postgres to replay its log after a crash.
MAX_FOLDER_BYTES = 85  # A socket's whole path has room for 103 bytes on macOS, and 107 on Linux.


class Server(ABC):
    name: str

    def __init__(self, home: Path) -> None:
        self.folder = home / self.name
        self.log = home / f"{self.name}.log"
        self._keeper: subprocess.Popen[bytes] | None = None

    @abstractmethod
    def prepare(self) -> list[str]:
        """Get the folder ready while no server runs in it, and return the command that starts one."""

    @abstractmethod
    def answers(self) -> bool: ...

    @property
    def socket_folder(self) -> Path:
        """The server's folder, through a short link if its own path is too long for a socket."""
        if len(bytes(self.folder)) <= MAX_FOLDER_BYTES:
            return self.folder
        links = Path(f"/tmp/askai-{os.geteuid()}")
        links.mkdir(mode=0o700, exist_ok=True)
        if links.lstat().st_uid != os.geteuid():
            raise CommandError(f"{links} belongs to another user. Remove it, or use a shorter ASKAI_HOME.")
        link = links / hashlib.sha256(bytes(self.folder)).hexdigest()[:16]
        with suppress(FileExistsError):
            link.symlink_to(self.folder)
        return link

    @contextmanager
    def lease(self) -> Iterator[None]:
        """Have the server running for the length of the block."""
        with self._open("lease") as lease:
            fcntl.flock(lease, fcntl.LOCK_SH)
            try:
                self._start()
                yield
            finally:
                if keeper.lock_alone(lease):
                    self._stop()

    def confine(self, folder: Path) -> dict[str, Any]:
        """Make a private folder, and return `Popen` arguments that run a program in it, never as root."""
        folder.mkdir(exist_ok=True)
        folder.chmod(0o700)
        arguments = {"cwd": str(folder), "env": {"PATH": os.defpath, "LC_ALL": "C"}}
        if os.geteuid() != 0:
            return arguments
        nobody = pwd.getpwnam("nobody")
        if folder.stat().st_uid != nobody.pw_uid:
            for path in (*folder.rglob("*"), folder):
                os.lchown(path, nobody.pw_uid, nobody.pw_gid)
        return arguments | {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def _open(self, lock: str) -> IO[str]:
        return self.folder.with_suffix(f".{lock}").open("a+")

    def _start(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while True:
            with self._open("running") as running:
                if keeper.lock_alone(running):
                    self._launch(running)
            if self.answers():
                return
            if time.monotonic() > deadline or self._keeps_failing():
                last_lines = "\n".join(self.log.read_text(errors="replace").splitlines()[-10:])
                raise CommandError(f"The embedded {self.name} did not start. From {self.log}:\n{last_lines}")
            time.sleep(0.01)

    def _keeps_failing(self) -> bool:
        return self.log.read_bytes()[-4096:].count(b"starting it again") >= 5 if self.log.exists() else False

    def _launch(self, running: IO[str]) -> None:
        arguments = {"args": self.prepare(), **self.confine(self.folder)}
        lease = self.folder.with_suffix(".lease")
        running.truncate(0)
        with self.log.open("w") as log:
            self._keeper = subprocess.Popen(
                [sys.executable, "-IS", keeper.__file__, lease, str(running.fileno()), json.dumps(arguments)],
                pass_fds=[running.fileno()],
                start_new_session=True,  # Ctrl-C in one terminal must not stop what other commands use.
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        print(self._keeper.pid, file=running, flush=True)

    def _stop(self) -> None:
        """Stop the server now, so that nothing is left when the last command returns."""
        with self._open("running") as running:
            if not keeper.lock_alone(running):
                running.seek(0)
                with suppress(ProcessLookupError):  # It was already on its way out.
                    os.killpg(int(running.read()), signal.SIGINT)
                fcntl.flock(running, fcntl.LOCK_EX)
        if self._keeper:
            self._keeper.wait()
