"""Daphne on the running loop, and a socket that it is given."""

import asyncio
import contextvars
import functools
import logging
import math
import socket
import time
from typing import Any

from daphne import server as daphne

from askai.web import CANCEL_SECONDS
from askai.web.listening import BACKLOG
from askai.web.protocol import Channel, Request
from askai.web.transport import Transport

logger = logging.getLogger(__name__)


class Server(daphne.Server):
    """Settles each request as its task ends. Daphne itself polls them all, and one error stops that."""

    def __init__(self, application: Any) -> None:
        super().__init__(application, endpoints=["given"], request_buffer_size=2**16, server_name="")
        self.channels: set[Channel] = set()
        self.tasks: set[asyncio.Task[None]] = set()
        self._stopping, self._deadline = asyncio.Event(), math.inf

    async def start(self, listener: socket.socket) -> None:
        running = asyncio.get_running_loop()
        self._port = await running.create_server(
            lambda: Transport(Channel(self)), sock=listener, backlog=BACKLOG
        )

    def protocol_connected(self, protocol: Request) -> None:
        pass

    def protocol_disconnected(self, protocol: Request) -> None:
        pass

    def create_application(self, protocol: Request, scope: dict[str, Any]) -> asyncio.Queue[Any]:
        queue: asyncio.Queue[Any] = asyncio.Queue()
        scope["asgi"] = {"version": "3.0"}
        work = self.application(scope, queue.get, functools.partial(self.handle_reply, protocol))
        # A fresh context: a connection's next request can begin inside the task that finished its last.
        task = asyncio.create_task(work, context=contextvars.Context())
        task.add_done_callback(functools.partial(self._settle, protocol))
        self.tasks.add(task)
        return queue

    async def handle_reply(self, protocol: Request, message: dict[str, Any]) -> None:
        protocol.handle_reply(message)

    def _settle(self, request: Request, task: asyncio.Task[None]) -> None:
        self.tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            logger.error("A request failed outside Django", exc_info=error)
        if request.finished or request.channel is None:
            return
        if request._response_started:
            request.channel.cut_short()
        else:
            request.basic_error(500, b"Internal Server Error", "The server could not answer.")

    def stop_within(self, seconds: float) -> None:
        """Take no more requests, and give those under way this long before cancelling them."""
        self._deadline = min(self._deadline, time.monotonic() + seconds)
        self._port.close()
        self._stopping.set()

    async def stopped(self) -> None:
        await self._stopping.wait()
        await self._drain()
        for task in self.tasks:
            task.cancel()
        self._deadline = time.monotonic() + CANCEL_SECONDS
        await self._drain()

    async def _drain(self) -> None:
        while (self.tasks or self.channels) and time.monotonic() < self._deadline:
            await asyncio.sleep(0.05)
            for channel in list(self.channels):
                channel.close_when_idle()
