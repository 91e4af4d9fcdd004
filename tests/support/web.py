"""The real web server, whose loop is this process's loop so that a test's `settings` apply to it."""

import asyncio
import socket
import threading

import pytest

from chat.runtime import loop


@pytest.fixture(scope="session", autouse=True)
def daphne():
    """Starts before anything else can make a loop, and runs until the process ends."""
    from askai.asgi import application
    from askai.web.server import LOOP, Server

    listener = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    daphne = Server(application, listener)
    loop.adopt(LOOP)
    threading.Thread(target=daphne.run, name="askai-loop", daemon=True).start()
    return daphne, url


@pytest.fixture
def server(daphne, transactional_db, settings):
    """The server's base URL."""
    daphne, settings.ASKAI_PUBLIC_URL = daphne
    yield settings.ASKAI_PUBLIC_URL
    loop.wait(_end_requests(daphne))


async def _end_requests(daphne):
    """A request that outlived its test would write into the next one's tables."""
    for channel in list(daphne.channels):
        channel.transport.abortConnection()
    if tasks := daphne.tasks():
        await asyncio.wait(tasks, timeout=10)
