"""The web server: Daphne, with limits on its clients and an orderly end."""

import asyncio
import signal
import socket
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from askai.web.server import Server

# A deploy waits out a whole run at the default deadline. Someone at a terminal wants their prompt back.
DRAIN_SECONDS: dict[int, float] = {signal.SIGTERM: 125, signal.SIGINT: 1}
CANCEL_SECONDS = 5  # For a cancelled turn to record that it was interrupted.


async def start(listener: socket.socket) -> "Server":
    """Serve on the running loop. Twisted allows that for one loop in a process."""
    from twisted.internet import asyncioreactor

    if "twisted.internet.reactor" not in sys.modules:
        asyncioreactor.install(asyncio.get_running_loop())  # Daphne installs its own on import otherwise.

    from askai.asgi import application
    from askai.web.server import Server

    return Server(application, listener)
