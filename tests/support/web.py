"""The real web server, on this process's loop so that a test's `settings` apply to it."""

import asyncio
import socket

import pytest

from chat.runtime import loop


@pytest.fixture(scope="session")
def _daphne(django_db_setup):
    from askai.asgi import application
    from askai.web.server import Server

    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    daphne = Server(application)
    loop.wait(daphne.start(listener))
    yield daphne, url
    loop.home().call_soon_threadsafe(daphne.stop_within, 0)
    loop.wait(daphne.stopped())


@pytest.fixture
def server(_daphne, transactional_db, settings):
    """The server's base URL."""
    daphne, settings.ASKAI_PUBLIC_URL = _daphne
    yield settings.ASKAI_PUBLIC_URL
    loop.wait(_end_requests(daphne))


async def _end_requests(daphne):
    """A request that outlived its test would write into the next one's tables."""
    for channel in list(daphne.channels):
        channel.transport.socket.abort()
    if daphne.tasks:
        await asyncio.wait(daphne.tasks, timeout=10)
