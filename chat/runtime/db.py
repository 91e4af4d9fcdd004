"""Postgres from the event loop, so that an open stream holds neither a thread nor a connection.

Queries are written with the ORM and sent by `select`. The few that are SQL are those that a benchmark showed
to need it: see docs/benchmarks.md. Every statement has a deadline, and raises `Unavailable` past it.
"""

import asyncio
import functools
import math
import socket
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
import psycopg
from channels.db import database_sync_to_async
from django.db import OperationalError
from django.db import connection as orm_connection
from django.db.models import Model, QuerySet
from psycopg.pq import TransactionStatus
from psycopg.types.json import set_json_loads
from psycopg_pool import AsyncConnectionPool

from chat.runtime import loop
from chat.runtime.seniority import Places

T = TypeVar("T")
Connection = psycopg.AsyncConnection[tuple[Any, ...]]
Params = Sequence[Any] | Mapping[str, Any]

POOL_SIZE = 6
TIMEOUT_SECONDS = 5
"""The wait for a connection."""
STATEMENT_SECONDS = 8.0
Unavailable = psycopg.OperationalError
UNFLUSHED = "set_config('synchronous_commit', 'off', true)"
"""A statement that evaluates this does not wait for the disk, so a crash of Postgres may undo it."""

_answered_at = -math.inf


async def _configure(connection: Connection) -> None:
    set_json_loads(msgspec.json.decode, connection)
    # Without the iterative scan, a filtered vector search returns fewer rows than it was asked for.
    await connection.execute("SET hnsw.iterative_scan = relaxed_order")
    await connection.execute(f"SET statement_timeout = {round(1000 * STATEMENT_SECONDS)}")


class _Pool:
    """One loop's connections, and the queue for them."""

    def __init__(self) -> None:
        django_only = {"context", "cursor_factory"}
        options = {k: v for k, v in orm_connection.get_connection_params().items() if k not in django_only}
        self.places = Places(POOL_SIZE)
        self.warm: Connection | None = None
        self.source: AsyncConnectionPool[Connection] = AsyncConnectionPool(
            kwargs=options | {"autocommit": True, "prepare_threshold": 0},
            configure=_configure,
            min_size=1,
            max_size=POOL_SIZE,
            timeout=TIMEOUT_SECONDS,
            reconnect_timeout=TIMEOUT_SECONDS,
            open=False,
        )

    async def take(self) -> Connection:
        warm, self.warm = self.warm, None
        return warm or await self.source.getconn()

    async def give_back(self, connection: Connection) -> None:
        """A lone caller gets the same connection again.

        psycopg would rotate them, and so keep every server process out of the CPU's caches. That costs
        Postgres a sixth more time for a cache hit.
        """
        if self.places.taken == 1 and connection.pgconn.transaction_status == TransactionStatus.IDLE:
            self.warm = connection
        else:
            await self.source.putconn(connection)

    async def close(self) -> None:
        if self.warm:
            await self.source.putconn(await self.take())
        await self.source.close()


_pools: dict[asyncio.AbstractEventLoop, _Pool] = {}


async def _pool() -> _Pool:
    running = asyncio.get_running_loop()
    if running not in _pools:
        _pools[running] = _Pool()
        loop.at_exit(close)
        await _pools[running].source.open()
    return _pools[running]


async def close() -> None:
    if pool := _pools.pop(asyncio.get_running_loop(), None):
        await pool.close()


async def _queue(places: Places) -> None:
    """A long queue is not an outage: wait on for as long as Postgres is answering others."""
    while True:
        try:
            return await places.take(TIMEOUT_SECONDS)
        except TimeoutError:
            if time.monotonic() - _answered_at > TIMEOUT_SECONDS:
                raise Unavailable(f"no connection within {TIMEOUT_SECONDS} s") from None


def _hang_up(connection: Connection) -> None:
    """Make the wait on a silent connection end as it would on a dropped one."""
    with suppress(OSError, Unavailable), socket.socket(fileno=socket.dup(connection.fileno())) as line:
        line.shutdown(socket.SHUT_RDWR)


async def fetch(sql: str, params: Params = ()) -> list[tuple[Any, ...]]:
    """Run one statement, which is its own transaction, and return its rows.

    If the connection is lost, the statement is sent once more. It may have been committed the first time.
    """
    pool = await _pool()
    await _queue(pool.places)
    try:
        return await _send(pool, sql, params)
    finally:
        pool.places.give_back()


@functools.lru_cache(maxsize=32)
def _cursor(connection: Connection, sql: str) -> psycopg.AsyncCursor[tuple[Any, ...]]:
    """A cursor that is given the same statement again keeps its adapters, which spares 3% of a cache hit."""
    return connection.cursor(binary=True)


async def _send(pool: _Pool, sql: str, params: Params) -> list[tuple[Any, ...]]:
    global _answered_at
    is_retry = False
    while True:
        connection = await pool.take()
        # A Postgres that is merely slow gives up by itself, just before this.
        alarm = asyncio.get_running_loop().call_later(1.1 * STATEMENT_SECONDS, _hang_up, connection)
        try:
            cursor = await _cursor(connection, sql).execute(sql, params)
            _answered_at = time.monotonic()
            rows = await cursor.fetchall() if cursor.rownumber is not None else []
            if cursor.pgresult:
                cursor.pgresult.clear()  # The cursor is kept, and a result can be large.
            return rows
        except Unavailable:
            if is_retry or not connection.broken:
                raise
        finally:
            alarm.cancel()
            await pool.give_back(connection)
        await pool.source.drain()  # Whatever ended this connection has most likely ended the others.
        is_retry = True


def statement(rows: QuerySet[Any, Any], *fields: str) -> tuple[str, Params]:
    """What `select` sends. Making it costs more than sending it, so keep one that every turn needs."""
    return rows.values_list(*fields).query.sql_with_params()


async def select(rows: QuerySet[Any, Any], *fields: str) -> list[tuple[Any, ...]]:
    """`rows.values_list(*fields)`, without a thread."""
    return await fetch(*statement(rows, *fields))


async def on_thread(work: Callable[[], T]) -> T:
    """For the ORM's rare writes, and for Django's own code. They are never repeated."""
    try:
        async with asyncio.timeout(STATEMENT_SECONDS):
            result: T = await database_sync_to_async(work, thread_sensitive=False)()
            return result
    except (TimeoutError, OperationalError) as error:
        raise Unavailable(str(error) or f"no reply within {STATEMENT_SECONDS:g} s") from error


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


@functools.cache
def columns(model: type[Model]) -> dict[str, str]:
    """Column to attribute, for each column that Postgres does not fill in itself."""
    fields = model._meta.concrete_fields
    return {str(f.column): f.attname for f in fields if f is not model._meta.auto_field and not f.generated}


def values(row: Model) -> dict[str, Any]:
    return {column: getattr(row, name) for column, name in columns(type(row)).items()}


def insert(rows: Iterable[Model], *, only_if: str) -> tuple[list[str], dict[str, str]]:
    """Unsaved model instances as INSERT clauses and their parameters, to go into one statement's WITH."""
    tables: dict[type[Model], list[dict[str, Any]]] = {}
    for row in rows:
        tables.setdefault(type(row), []).append(values(row))
    clauses = [_insert_clause(model, only_if) for model in tables]
    return clauses, {model._meta.db_table: to_json(records) for model, records in tables.items()}


@functools.cache
def _insert_clause(model: type[Model], only_if: str) -> str:
    table, names = model._meta.db_table, ", ".join(f'"{column}"' for column in columns(model))
    return (
        f"new_{table} AS (INSERT INTO {table} ({names}) SELECT {names}"
        f" FROM json_populate_recordset(NULL::{table}, %({table})s::json) WHERE {only_if}"
        " ON CONFLICT DO NOTHING)"
    )
