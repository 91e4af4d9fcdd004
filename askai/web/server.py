"""Daphne on uvloop and on a socket that it is given, with an orderly end."""

import asyncio
import contextvars
import math
import socket
import time
from typing import Any

import uvloop
from twisted.internet import asyncioreactor
from twisted.internet.protocol import ServerFactory

from askai.web import CANCEL_SECONDS
from askai.web.protocol import Channel, Request

LOOP = uvloop.new_event_loop()
asyncioreactor.install(LOOP)  # Daphne installs a reactor on a plain loop when imported, unless it finds one.

from daphne import server as daphne  # noqa: E402
from twisted.internet import reactor  # noqa: E402


class Factory(ServerFactory):
    protocol = Channel

    def __init__(self, server: "Server") -> None:
        self.server = server

    def log(self, request: Request) -> None:
        """There is no access log: it would hold visitors' addresses."""


class Server(daphne.Server):
    """`run` runs `LOOP` until `stop`. Twisted turns TCP_NODELAY on for each connection."""

    def __init__(self, application: Any, listener: socket.socket) -> None:
        super().__init__(
            application,
            endpoints=["adopted below"],
            signal_handlers=False,
            request_buffer_size=2**16,
            application_close_timeout=math.inf,  # A turn keeps its own deadline, even if its visitor leaves.
            server_name="",
        )
        self.endpoints.clear()  # Daphne's own `fd:` endpoint takes every socket for IPv4.
        self.channels: set[Channel] = set()
        self._stopping, self._deadline = asyncio.Event(), math.inf
        with listener:
            listener.setblocking(False)
            self._port = reactor.adoptStreamPort(listener.fileno(), listener.family, Factory(self))

    def create_application(self, protocol: Request, scope: dict[str, Any]) -> Any:
        # A fresh context: a connection's next request can begin inside the task that finished its last.
        return contextvars.Context().run(super().create_application, protocol, scope)

    def tasks(self) -> list[asyncio.Task[None]]:
        """The requests under way."""
        tasks = (details.get("application_instance") for details in self.connections.values())
        return [task for task in tasks if task and not task.done()]

    def drain_within(self, seconds: float) -> None:
        """Take no more requests, and give those under way this long before cancelling them."""
        self._deadline = min(self._deadline, time.monotonic() + seconds)
        self._stopping.set()

    async def drained(self) -> None:
        await self._stopping.wait()
        self._port.stopListening()
        await self._drain()
        for task in self.tasks():
            task.cancel()
        self._deadline = time.monotonic() + CANCEL_SECONDS
        await self._drain()

    async def _drain(self) -> None:
        while (self.tasks() or self.channels) and time.monotonic() < self._deadline:
            await asyncio.sleep(0.05)
            for channel in list(self.channels):
                channel.close_when_idle()
