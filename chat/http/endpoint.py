"""What the endpoints that take turns share. They skip Django's middleware, which costs more than a turn."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import msgspec
from channels.generic.http import AsyncHttpConsumer
from django.conf import settings

from chat.http import events, origins, policy
from chat.models import ChatLog
from chat.turn import refusals, steps
from chat.turn.refusals import RefusalError

logger = logging.getLogger(__name__)

Message = dict[str, Any]
HEARTBEAT_SECONDS = 5
_STREAM_HEADERS = {
    "Content-Type": "text/event-stream; charset=utf-8",
    "Cache-Control": "no-store, no-transform",
    "X-Accel-Buffering": "no",
}


def encoded(headers: Mapping[str, str]) -> list[tuple[bytes, bytes]]:
    return [(name.encode(), value.encode("latin-1")) for name, value in headers.items()]


class Endpoint(AsyncHttpConsumer, steps.Caller):  # type: ignore[misc]
    """Checks the host, the origin, the method and the load. A subclass then responds, in its own protocol."""

    method = "POST"
    max_body_bytes = policy.MAX_BODY_BYTES
    open_streams = 0

    async def __call__(
        self,
        scope: Message,
        receive: Callable[[], Awaitable[Message]],
        send: Callable[[Message], Awaitable[None]],
    ) -> None:
        """Replaces Channels' loop, which visits a thread for each message and misses a disconnect."""
        self.scope, self.base_send, self.receive = scope, send, receive
        self.peer: str = (scope.get("client") or [""])[0]
        self.reply_headers: dict[str, str] = {}
        self.streaming = False
        body, more = b"", True
        while more and len(body) <= self.max_body_bytes:
            message = await receive()
            if message["type"] != "http.request":
                return
            body, more = body + message.get("body", b""), message.get("more_body", False)
        Endpoint.open_streams += 1
        try:
            await self.handle(body)
        finally:
            Endpoint.open_streams -= 1

    async def handle(self, body: bytes) -> None:
        try:
            await self._check_and_respond(body)
        except RefusalError as refusal:
            await self.refuse(refusal)
        except asyncio.CancelledError:
            await self._fail(ChatLog.Status.INTERRUPTED)
            raise
        except Exception:  # Left to escape after the headers, it would hang the client.
            logger.exception("A turn could not be stored")
            await self._fail(ChatLog.Status.FAILED)

    async def _check_and_respond(self, body: bytes) -> None:
        headers: dict[str, str] = {}
        for raw_name, raw_value in self.scope["headers"]:
            name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
            headers[name] = (
                f"{headers[name]}{'; ' if name == 'cookie' else ', '}{value}" if name in headers else value
            )
        self.reply_headers = await self.cors(headers, policy.checked_host(headers))
        if self.scope["method"] == "OPTIONS":
            await self.send_response(204, b"", headers=encoded(self.reply_headers | self._allow()))
        elif self.scope["method"] != self.method:
            self.reply_headers |= self._allow()
            raise refusals.invalid(f"Use {self.method}.", 405)
        elif Endpoint.open_streams > settings.ASKAI_MAX_STREAMS:
            raise refusals.unavailable("The server is busy with other questions. Please try again.")
        elif len(body) > self.max_body_bytes:
            raise policy.too_large(self.max_body_bytes)
        else:
            await self.respond(headers, body)

    def _allow(self) -> dict[str, str]:
        return {"Allow": f"{self.method}, OPTIONS"}

    async def _fail(self, status: ChatLog.Status) -> None:
        if self.streaming:
            await self.send_body(self.last_event(status))
        else:
            await self.refuse(refusals.unavailable("The server cannot answer just now. Please try again."))

    async def cors(self, headers: Mapping[str, str], host: str) -> dict[str, str]:
        return await origins.cors_headers(headers.get("origin"), host)

    async def respond(self, headers: Mapping[str, str], body: bytes) -> None:
        """`headers` has lower-case names. Until a stream has begun, this may raise `RefusalError`."""
        raise NotImplementedError

    def last_event(self, status: str) -> bytes:
        """What ends a stream that has failed."""
        return b""

    async def refuse(self, refusal: RefusalError) -> None:
        self.reply_headers |= refusal.headers
        await self.send_json(refusal.status, refusal.body)

    async def send_json(self, status: int, body: object) -> None:
        headers = encoded({"Content-Type": "application/json"} | self.reply_headers)
        await self.send_response(status, msgspec.json.encode(body), headers=headers)

    async def begin_stream(self) -> None:
        self.streaming = True
        await self.send_headers(headers=encoded(_STREAM_HEADERS | self.reply_headers))

    async def leaves(self) -> None:
        """A stream gets heartbeats meanwhile. After the body, a disconnect is all that can arrive."""
        while True:
            try:
                async with asyncio.timeout(HEARTBEAT_SECONDS if self.streaming else None):
                    await self.receive()
                return
            except TimeoutError:
                await self.send_body(events.HEARTBEAT, more_body=True)
