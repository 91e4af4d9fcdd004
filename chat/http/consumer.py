"""`POST /api/chat`."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import msgspec
from channels.generic.http import AsyncHttpConsumer
from django.conf import settings

from chat.http import events, origins, policy
from chat.models import ChatLog
from chat.pipeline.run import StepReport
from chat.turn import refusals, steps
from chat.turn.record import Turn
from chat.turn.refusals import RefusalError
from chat.turn.request import TurnRequest

logger = logging.getLogger(__name__)

Message = dict[str, Any]
HEARTBEAT_SECONDS = 5
_STREAM_HEADERS = {
    "Content-Type": "text/event-stream; charset=utf-8",
    "Cache-Control": "no-store, no-transform",
    "X-Accel-Buffering": "no",
}


def _encoded(headers: Mapping[str, str]) -> list[tuple[bytes, bytes]]:
    return [(name.encode(), value.encode("latin-1")) for name, value in headers.items()]


class ChatConsumer(AsyncHttpConsumer, steps.Caller):  # type: ignore[misc]
    open_streams = 0

    async def __call__(
        self,
        scope: Message,
        receive: Callable[[], Awaitable[Message]],
        send: Callable[[Message], Awaitable[None]],
    ) -> None:
        """Replaces Channels' loop, which visits a thread for each message and misses a disconnect."""
        self.scope, self.base_send, self._receive = scope, send, receive
        self._cors: dict[str, str] = {}
        self._trace_id = ""
        body, more = b"", True
        while more and len(body) <= policy.MAX_BODY_BYTES:
            message = await receive()
            if message["type"] != "http.request":
                return
            body, more = body + message.get("body", b""), message.get("more_body", False)
        ChatConsumer.open_streams += 1
        try:
            await self.handle(body)
        finally:
            ChatConsumer.open_streams -= 1

    async def handle(self, body: bytes) -> None:
        try:
            if request := await self._read(body):
                await steps.take(request, self)
            else:
                await self.send_response(204, b"", headers=_encoded(self._cors))
        except RefusalError as refusal:
            await self._refuse(refusal)
        except asyncio.CancelledError:
            await self._fail(ChatLog.Status.INTERRUPTED)
            raise
        except Exception:  # Left to escape after the headers, it would hang the client.
            logger.exception("A turn could not be stored")
            await self._fail(ChatLog.Status.FAILED)

    async def _read(self, body: bytes) -> TurnRequest | None:
        """None for a preflight."""
        headers: dict[str, str] = {}
        for raw_name, raw_value in self.scope["headers"]:
            name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
            headers[name] = (
                f"{headers[name]}{'; ' if name == 'cookie' else ', '}{value}" if name in headers else value
            )
        self._cors = await origins.cors_headers(headers.get("origin"), policy.checked_host(headers))
        if self.scope["method"] == "OPTIONS":
            return None
        if self.scope["method"] != "POST":
            self._cors["Allow"] = "POST, OPTIONS"
            raise refusals.invalid("Use POST.", 405)
        if ChatConsumer.open_streams > settings.ASKAI_MAX_STREAMS:
            raise refusals.unavailable("The server is busy with other questions. Please try again.")
        peer = (self.scope.get("client") or [""])[0]
        return await policy.apply(peer, headers, body)

    async def _refuse(self, refusal: RefusalError) -> None:
        headers = {"Content-Type": "application/json", **self._cors, **refusal.headers}
        await self.send_response(refusal.status, msgspec.json.encode(refusal.body), headers=_encoded(headers))

    async def _fail(self, status: ChatLog.Status) -> None:
        if self._trace_id:
            await self.send_body(events.error(status, self._trace_id))
        else:
            await self._refuse(refusals.unavailable("The server cannot answer just now. Please try again."))

    async def admitted(self, turn: Turn) -> None:
        self._trace_id = turn.log.trace_id
        await self.send_headers(
            headers=_encoded(_STREAM_HEADERS | self._cors | {"X-Trace-Id": self._trace_id})
        )

    async def step(self, report: StepReport) -> None:
        await self.send_body(events.step(report), more_body=True)

    async def leaves(self) -> None:
        """Send heartbeats meanwhile. After the body, a disconnect is all that can arrive."""
        while True:
            try:
                async with asyncio.timeout(HEARTBEAT_SECONDS):
                    await self._receive()
                return
            except TimeoutError:
                await self.send_body(events.HEARTBEAT, more_body=True)

    async def deliver(self, turn: Turn) -> None:
        await self.send_body(events.ending(turn))
