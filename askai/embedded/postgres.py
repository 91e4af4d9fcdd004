"""The embedded Postgres. It listens only on a socket inside its own private folder."""

import os
import shutil
import subprocess
from pathlib import Path
from urllib.parse import quote

from django.core.management import CommandError
from psycopg import pq

from askai.embedded import programs
from askai.embedded.server import Server

USER, PORT = "askai", 5432
SETTINGS = {
    "listen_addresses": "",
    "unix_socket_directories": ".",
    "max_connections": "200",  # Ten for each web process, with room for workers and commands.
    "io_method": "sync",  # Spares three helper processes.
    "jit": "off",  # Compiling takes longer than any of our queries.
    "default_toast_compression": "lz4",  # Takes a third off the time that storing a turn does.
    "random_page_cost": "1.1",
    "log_checkpoints": "off",
    "log_error_verbosity": "terse",  # Details and statements can hold visitors' questions.
    "log_min_error_statement": "panic",
}


class Postgres(Server):
    name = "postgres"

    def __init__(self, home: Path, *, durable: bool = True) -> None:
        super().__init__(home)
        self.durable = durable

    def url(self) -> str:
        return f"postgres://{USER}@:{PORT}/postgres?host={quote(str(self.socket_folder))}"

    def answers(self) -> bool:
        return pq.PGconn.ping(self.url().encode()) == pq.Ping.OK

    def prepare(self) -> list[str]:
        if not self.folder.exists():
            self._create()
        # Left by a crash. The process they name is gone, but its number may be in use again.
        for stale in ("postmaster.pid", f".s.PGSQL.{PORT}.lock"):
            (self.folder / stale).unlink(missing_ok=True)
        settings = SETTINGS | {"port": str(PORT), "fsync": "on" if self.durable else "off"}
        options = [f"--{name}={value}" for name, value in settings.items()]
        return [str(programs.path("postgres")), "-D", _working_folder(), *options]

    def _create(self) -> None:
        """Built aside and renamed, so that an interrupted first start leaves no half-made database."""
        draft = self.folder.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        command = [str(programs.path("initdb")), "-D", _working_folder(), "-U", USER, "--auth=trust"]
        command += ["--encoding=UTF8", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        command += ["--lc-ctype", "C.UTF-8" if os.uname().sysname == "Linux" else "UTF-8"]
        command += [] if self.durable else ["--no-sync"]
        result = subprocess.run(command, capture_output=True, text=True, **self.confine(draft))
        if result.returncode:
            raise CommandError(f"Could not create the database in {draft}:\n{result.stderr}")
        draft.rename(self.folder)


def _working_folder() -> str:
    """Postgres makes its folder's path absolute. As `nobody` it may not walk that path, through /root say."""
    return "/proc/self/cwd" if os.geteuid() == 0 else "."
