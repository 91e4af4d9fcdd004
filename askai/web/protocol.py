"""Daphne's side of one connection, with bounds on what a client can make the server hold."""

# ruff: noqa: N802, N815  (the names are Twisted's)

import asyncio
import json
from types import SimpleNamespace
from typing import Any

from daphne.http_protocol import WebRequest
from twisted.web.http import HTTPChannel

from chat.http.policy import MAX_BODY_BYTES

FORM_BODY_BYTES = 2_621_440  # Django's own limit for a form.
HEAD_BYTES = 64 * 1024  # Room for a search in Chinese, at nine bytes a character.
PATIENCE_SECONDS = 75  # Longer than nginx keeps an idle connection, so that it always closes first.


class Request(WebRequest):
    """Refuses an oversized body as soon as it is announced or seen, and drops the rest as it arrives."""

    def gotLength(self, length: int | None) -> None:
        self.limit = MAX_BODY_BYTES if self.channel._path.startswith(b"/api/") else FORM_BODY_BYTES
        self._parsePOSTFormSubmission = False  # Django does that.
        self.requestHeaders.removeHeader(b"Upgrade")  # Nothing here speaks WebSocket.
        super().gotLength(length)
        if length and length > self.limit:
            self._refuse()

    def handleContentChunk(self, data: bytes) -> None:
        if self.channel.deaf:
            return
        if self.content.tell() + len(data) > self.limit:
            self._refuse()
        else:
            self.content.write(data)

    def _refuse(self) -> None:
        self.requestHeaders.removeHeader(b"Expect")
        self.channel.refuse(413, f"The body is too large: it may have {self.limit:,} bytes.")


class Channel(HTTPChannel):
    """A client gets one period of patience to take its last response and send its next request, whole."""

    requestFactory = Request
    MAX_LENGTH = totalHeadersSize = HEAD_BYTES
    deaf = False

    def __init__(self, server: Any) -> None:
        super().__init__()
        self.server = server
        # There is no access log: it would hold visitors' addresses.
        self.factory = SimpleNamespace(server=server, log=lambda request: None)

    def connectionMade(self) -> None:
        super().connectionMade()
        self.server.channels.add(self)
        self._start_clock()

    def connectionLost(self, reason: object) -> None:
        self._clock.cancel()
        self.server.channels.discard(self)
        super().connectionLost(reason)

    def dataReceived(self, data: bytes) -> None:
        if not self.deaf:
            super().dataReceived(data)

    def allContentReceived(self) -> None:
        if not self.deaf:
            self._clock.cancel()
            super().allContentReceived()

    def requestDone(self, request: Request) -> None:
        if self._waitingForTransport and any(self._dataBuffer):
            self.persistent = False  # It asks for more without reading what it has.
        self._start_clock()
        super().requestDone(request)

    def lineLengthExceeded(self, line: bytes) -> None:
        self.refuse(431, f"The address and headers are too large: they may have {HEAD_BYTES:,} bytes.")

    def refuse(self, status: int, message: str) -> None:
        """Keeps reading, since closing on a client that is still sending would lose it the response."""
        self.deaf = True
        body = json.dumps({"error": "too_large", "message": message})
        head = f"HTTP/1.1 {status} Too Large\r\nContent-Type: application/json\r\nConnection: close\r\n"
        self.transport.write(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        self.transport.socket.write_eof()

    def cut_short(self) -> None:
        """With no last chunk, the client can tell that its response is not whole."""
        self._start_clock()
        self.loseConnection()

    def close_when_idle(self) -> None:
        if self.requests and not self.deaf:
            self.persistent = False
        else:
            self.loseConnection()

    def _start_clock(self) -> None:
        self._clock = asyncio.get_running_loop().call_later(PATIENCE_SECONDS, self.transport.socket.abort)
