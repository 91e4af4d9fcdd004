"""A web process, from its start to its last stream."""

import asyncio
import gc
import logging
import resource
import socket

from django.db import connection
from django.urls import get_resolver

from askai.asgi import application
from askai.web import DRAIN_SECONDS
from askai.web.server import LOOP, Server
from chat.runtime import db, loop
from chat.turn import live, saved_settings
from observability.alerts import watch

logger = logging.getLogger(__name__)

CONNECTIONS = 10
OPEN_FILES = 65_536


def run(listener: socket.socket) -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = OPEN_FILES if most == resource.RLIM_INFINITY else min(most, OPEN_FILES)
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, most))  # A stream takes two; the usual limit is 1,024.
    pool = {"min_size": 0, "max_size": CONNECTIONS - db.POOL_SIZE, "timeout": db.TIMEOUT_SECONDS}
    connection.settings_dict["OPTIONS"]["pool"] = pool | {"reconnect_timeout": db.TIMEOUT_SECONDS}
    connection.settings_dict["CONN_HEALTH_CHECKS"] = True
    loop.adopt(LOOP)
    get_resolver().url_patterns  # noqa: B018  (imports every view now, so that no visitor waits for that)
    gc.freeze()
    gc.set_threshold(20_000)  # A turn makes thousands of objects, and nearly all go without the collector.
    server = Server(application, listener)
    life = LOOP.create_task(_live(server))
    life.add_done_callback(lambda _: server.stop())
    watch.start()
    server.run()
    life.result()


async def _live(server: Server) -> None:
    for number, seconds in DRAIN_SECONDS.items():
        LOOP.add_signal_handler(number, server.drain_within, seconds)
    warming = asyncio.create_task(_warm_up())
    await server.drained()
    warming.cancel()
    await loop.clean_up()


async def _warm_up() -> None:
    try:
        await live.load_local_models(await saved_settings.current())
        gc.freeze()  # The chat models' client adds as many objects again.
    except db.Unavailable as error:
        logger.warning("Local models will load with the first question instead: %s", error)
