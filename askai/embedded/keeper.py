"""Keeps one server running while any command holds its lease, and no longer.

Run as a script, with the standard library alone, because it stays in memory beside the server:
`keeper.py LEASE_FILE RUNNING_FD POPEN_ARGUMENTS_AS_JSON`. The kernel drops a killed command's lease,
so the server stops even then.
"""

import fcntl
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import IO, Any

POLL_SECONDS = 0.5


def lock_alone(file: IO[Any]) -> bool:
    """Take a file's lock, unless another process has a share in it."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def keep(lease: IO[Any], running: int, arguments: dict[str, Any]) -> None:
    # The server shares the `running` lock, which is then free only when every one of its processes is gone.
    server = subprocess.Popen(**arguments, pass_fds=[running])
    try:
        while not lock_alone(lease):
            time.sleep(POLL_SECONDS)
            if server.poll() is not None:
                line = f"The server exited with status {server.returncode}; starting it again.\n"
                with suppress(OSError):  # The disk may be full. The server must be back once it has room.
                    os.write(1, line.encode())
                server = subprocess.Popen(**arguments, pass_fds=[running])
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        server.send_signal(signal.SIGINT)  # A prompt, clean shutdown, to both Postgres and Redis.
        server.wait()
        os.close(running)


if __name__ == "__main__":
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit())
    with open(sys.argv[1]) as lease_file:  # noqa: PTH123
        keep(lease_file, int(sys.argv[2]), json.loads(sys.argv[3]))
