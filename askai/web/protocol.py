"""Daphne's side of one connection, with bounds on what a client can make the server hold."""

# ruff: noqa: N802, N815  (the names are Twisted's)

import json
from typing import Any

from daphne.http_protocol import WebRequest
from twisted.internet.protocol import ServerFactory
from twisted.web.http import HTTPChannel

from chat.turn.policy import MAX_BODY_BYTES

FORM_BODY_BYTES = 2_621_440  # Django's own limit for a form.
PATIENCE_SECONDS = 75  # Longer than nginx keeps an idle connection, so that it always closes first.


class Request(WebRequest):
    """Refuses an oversized body as soon as it is announced or seen, and drops the rest as it arrives."""

    refused = False

    def gotLength(self, length: int | None) -> None:
        self.limit = MAX_BODY_BYTES if self.channel._path.startswith(b"/api/") else FORM_BODY_BYTES
        self._parsePOSTFormSubmission = False  # Django does that.
        self.requestHeaders.removeHeader(b"Upgrade")  # Nothing here speaks WebSocket.
        super().gotLength(length)
        if length and length > self.limit:
            self._refuse()

    def handleContentChunk(self, data: bytes) -> None:
        if self.refused:
            return
        if self.content.tell() + len(data) > self.limit:
            self._refuse()
        else:
            self.content.write(data)

    def process(self) -> None:
        if not self.refused:
            super().process()

    def _refuse(self) -> None:
        self.refused = True
        self.requestHeaders.removeHeader(b"Expect")
        body = json.dumps({"error": "too_large", "message": f"The body is larger than {self.limit} bytes."})
        self.channel.send_last(
            "HTTP/1.1 413 Content Too Large\r\nContent-Type: application/json\r\nConnection: close\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )


class Channel(HTTPChannel):
    """A client gets one period of patience to take its last response and send its next request, whole."""

    requestFactory = Request
    timeOut = PATIENCE_SECONDS
    deaf = False

    def connectionMade(self) -> None:
        super().connectionMade()
        self.factory.server.channels.add(self)

    def connectionLost(self, reason: Any) -> None:
        super().connectionLost(reason)
        self.factory.server.channels.discard(self)

    def dataReceived(self, data: bytes) -> None:
        if not self.deaf:
            super(HTTPChannel, self).dataReceived(data)  # HTTPChannel would restart the clock on each byte.

    def requestDone(self, request: Request) -> None:
        if self._waitingForTransport and any(self._dataBuffer):
            self.persistent = False  # It asks for more without reading what it has.
        if not self.persistent:
            self.setTimeout(PATIENCE_SECONDS)
        super().requestDone(request)

    def timeoutConnection(self) -> None:
        self.transport.abortConnection()

    def send_last(self, response: bytes) -> None:
        """Keeps reading, since closing on a client that is still sending would lose it the response."""
        self.deaf = True
        self.transport.write(response)
        self.transport.loseWriteConnection()

    def close_when_idle(self) -> None:
        if self.requests and not self.deaf:
            self.persistent = False
        else:
            self.transport.loseConnection()
            self.transport.unregisterProducer()


class Factory(ServerFactory):
    protocol = Channel

    def __init__(self, server: Any) -> None:
        self.server = server

    def log(self, request: Request) -> None:
        """There is no access log: it would hold visitors' addresses."""
