"""The web server: Daphne, with limits on its clients and an orderly end."""

import asyncio
import socket
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from askai.web.server import Server


async def start(listener: socket.socket) -> "Server":
    """Serve on the running loop. Twisted allows that for one loop in a process."""
    from twisted.internet import asyncioreactor

    if "twisted.internet.reactor" not in sys.modules:
        asyncioreactor.install(asyncio.get_running_loop())  # Daphne installs its own on import otherwise.

    from askai.asgi import application
    from askai.web.server import Server

    return Server(application, listener)
