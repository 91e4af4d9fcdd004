"""Looks at the conditions every few seconds, and sends what has changed.

This runs beside a web server, not on Celery, since a dead Redis or worker is among the things to tell. One
web process of each data folder does it, and another takes over if that one ends.
"""

import fcntl
import functools
import logging
import os
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from typing import IO, NoReturn

import msgspec
from django.conf import settings
from django.db import DatabaseError, connection

from chat.runtime import locks
from observability.alerts import conditions, destinations
from observability.alerts.conditions import Condition
from observability.alerts.destinations import DeliveryError, Destination
from observability.alerts.ledger import Ledger, Message
from observability.models import AlertLedger, Silence

logger = logging.getLogger(__name__)

PERIOD_SECONDS = 10
FILE_BYTES = 2**16


class Watch:
    """Some conditions, and the place where their ledger is kept."""

    def __init__(
        self, watched: Mapping[str, Condition], read: Callable[[], bytes], write: Callable[[bytes], None]
    ) -> None:
        self._watched, self._read, self._write = watched, read, write
        self._unsaved = b""

    def look(self, now: float) -> None:
        ledger = _decoded(self._unsaved or self._read())
        targets = {each.key: each for each in destinations.configured()}
        ledger.note(conditions.survey(self._watched), targets, now)
        self._save(ledger)
        for key in {letter.destination for letter in ledger.outbox} & targets.keys():
            ledger.post(key, functools.partial(_sent, targets[key]), now)
            self._save(ledger)

    def _save(self, ledger: Ledger) -> None:
        data = msgspec.json.encode(ledger)
        try:
            self._write(data)
            self._unsaved = b""
        except (OSError, DatabaseError) as error:
            if not self._unsaved:
                logger.warning("What has been told is kept in memory until it can be stored: %s", error)
            self._unsaved = data


def _decoded(data: bytes) -> Ledger:
    try:
        return msgspec.json.decode(data.strip() or b"{}", type=Ledger)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        logger.warning("The record of alerts is damaged, so one may be sent again: %s", error)
        return Ledger()


def _sent(destination: Destination, message: Message) -> bool:
    try:
        destination.send(message)
    except DeliveryError as error:
        logger.warning("An alert will be sent again: %s", error)
        return False
    return True


def ledger_file() -> IO[bytes]:
    return os.fdopen(os.open(settings.ASKAI_HOME / "alerts.json", os.O_RDWR | os.O_CREAT, 0o600), "r+b", 0)


def of_machine(file: IO[bytes]) -> Watch:
    """The file is padded and overwritten in place, so that a full disk need find no room for it."""

    def read() -> bytes:
        file.seek(0)
        return file.read()

    def write(data: bytes) -> None:
        stored = read()
        if (padded := data.ljust(max(FILE_BYTES, len(stored)))) != stored:
            file.seek(0)
            file.write(padded)

    return Watch(conditions.OF_MACHINE, read, write)


def of_site() -> Watch:
    """In Postgres, so that a site on several machines tells each thing once."""
    return Watch(conditions.OF_SITE, AlertLedger.read, AlertLedger.write)


def look_at_site(watch: Watch, now: float) -> None:
    if any(conditions.database()):
        return  # The machine's watch tells that, and whatever else is wrong may only follow from it.
    with locks.exclusive("alerts") as held:
        if held:
            Silence.lengthen(timedelta(seconds=PERIOD_SECONDS))
            watch.look(now)


def look_at_machine_once() -> None:
    """For a server that cannot start. If it is restarted and fails again, the owner is told."""
    with suppress(BlockingIOError), ledger_file() as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        of_machine(file).look(time.time())


def start() -> None:
    threading.Thread(target=_lead, name="askai-alerts", daemon=True).start()


def _lead() -> None:
    with ledger_file() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        # On a thread of its own, as the ORM would wait for ever on a Postgres that has frozen.
        site = functools.partial(look_at_site, of_site())
        threading.Thread(target=_repeat, args=[site], name="askai-site-alerts", daemon=True).start()
        _repeat(of_machine(file).look)


def _repeat(look: Callable[[float], None]) -> NoReturn:
    while True:
        try:
            look(time.time())
        except Exception:
            logger.exception("Looking for trouble failed")
        finally:
            connection.close()
        time.sleep(PERIOD_SECONDS)
