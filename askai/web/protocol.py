"""Bounds on what a client can make the server hold. Daphne has no settings for these."""

# ruff: noqa: N802, N815  (the names are Twisted's)

import json
from functools import partial

from daphne.http_protocol import WebRequest
from twisted.web.http import HTTPChannel

from chat.http.policy import MAX_BODY_BYTES

FORM_BODY_BYTES = 2_621_440  # Django's own limit for a form.
HEAD_BYTES = 64 * 1024  # Room for a search in Chinese, at nine bytes a character.
PATIENCE_SECONDS = 75  # Longer than nginx keeps an idle connection, so that it always closes first.


class Request(WebRequest):
    def handle_exception(self, exception: Exception) -> None:
        try:
            super().handle_exception(exception)
        except ValueError:  # Too late for a 500. With no last chunk, the client can tell that it failed.
            self.loseConnection()


class Channel(HTTPChannel):
    """A client gets one period of patience to take its last response and send its next request, whole."""

    requestFactory = staticmethod(partial(Request, parsePOSTFormSubmission=False))  # Django parses forms.
    MAX_LENGTH = totalHeadersSize = HEAD_BYTES
    refused = False

    def connectionMade(self) -> None:
        self.timeOut = PATIENCE_SECONDS
        super().connectionMade()
        self.factory.server.channels.add(self)

    def connectionLost(self, reason: object) -> None:
        self.factory.server.channels.discard(self)
        super().connectionLost(reason)

    def resetTimeout(self) -> None:
        """Twisted would start the clock again at every byte."""

    def requestDone(self, request: Request) -> None:
        self.setTimeout(PATIENCE_SECONDS)  # Twisted would wait for ever to deliver a last response.
        super().requestDone(request)

    def lineReceived(self, line: bytes) -> None:
        if not self.requests:  # The first line, which names the path.
            self.limit, self.received = MAX_BODY_BYTES if b" /api/" in line else FORM_BODY_BYTES, 0
        if self.transport.producerPaused:  # It asks for more without reading what it has.
            self.loseConnection()
        elif not self.refused:
            super().lineReceived(line)

    def lineLengthExceeded(self, line: bytes) -> None:
        self._refuse(431, f"The address and headers are too large: they may have {HEAD_BYTES:,} bytes.")

    def allHeadersReceived(self) -> None:
        self.requests[-1].requestHeaders.removeHeader(b"Upgrade")  # Nothing here speaks WebSocket.
        if self._accepts(self.length or 0):
            super().allHeadersReceived()

    def rawDataReceived(self, data: bytes) -> None:
        self.received += len(data)
        if self._accepts(self.received):
            super().rawDataReceived(data)

    def _accepts(self, size: int) -> bool:
        if size > self.limit:
            self._refuse(413, f"The body is too large: it may have {self.limit:,} bytes.")
        return not self.refused

    def _refuse(self, status: int, message: str) -> None:
        """Reads on and drops the rest: closing on a client that is sending would lose it the response."""
        if not self.refused:
            self.refused = True
            body = json.dumps({"error": "too_large", "message": message})
            head = f"HTTP/1.1 {status} Too Large\r\nContent-Type: application/json\r\nConnection: close\r\n"
            self.transport.write(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
            self.transport.loseWriteConnection()

    def close_when_idle(self) -> None:
        if self.requests and not self.refused:
            self.persistent = False
        else:
            self.loseConnection()
