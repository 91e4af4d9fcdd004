"""An asyncio connection that Twisted's HTTP code can use. Twisted's own socket layer costs far more."""

# ruff: noqa: N802  (the names are Twisted's)

import asyncio
from collections.abc import Iterable
from typing import Any, cast

from twisted.internet.address import IPv4Address
from twisted.internet.error import ConnectionDone
from twisted.internet.interfaces import IPushProducer
from twisted.python.failure import Failure
from zope.interface import implementer

_CLOSED = Failure(ConnectionDone())


@implementer(IPushProducer)
class Transport(asyncio.Protocol):
    def __init__(self, channel: Any) -> None:
        self._channel = channel

    # What asyncio calls.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.socket = cast(asyncio.Transport, transport)
        self._peer, self._host = self._address("peername"), self._address("sockname")
        self._channel.makeConnection(self)

    def data_received(self, data: bytes) -> None:
        self._channel.dataReceived(data)

    def pause_writing(self) -> None:
        self._channel.pauseProducing()

    def resume_writing(self) -> None:
        self._channel.resumeProducing()

    def connection_lost(self, error: Exception | None) -> None:
        self._channel.connectionLost(_CLOSED)

    def _address(self, end: str) -> IPv4Address:
        host, port, *_ = self.socket.get_extra_info(end) or ("", 0)  # None if it has already been reset.
        return IPv4Address("TCP", host, port)  # Daphne reads only these two fields, whatever the family.

    # What Twisted calls.

    @property
    def disconnecting(self) -> bool:
        return self.socket.is_closing()

    def write(self, data: bytes) -> None:
        if not self.socket.is_closing():
            self.socket.write(data)

    def writeSequence(self, pieces: Iterable[bytes]) -> None:
        self.write(b"".join(pieces))

    def loseConnection(self) -> None:
        self.socket.close()

    def getPeer(self) -> IPv4Address:
        return self._peer

    def getHost(self) -> IPv4Address:
        return self._host

    def pauseProducing(self) -> None:
        if not self.socket.is_closing():
            self.socket.pause_reading()

    def resumeProducing(self) -> None:
        if not self.socket.is_closing():
            self.socket.resume_reading()

    def registerProducer(self, *_: object) -> None:
        """The producer is always the channel."""

    unregisterProducer = registerProducer  # noqa: N815
