"""Postgres from the event loop.

A turn makes a handful of fixed queries. Sent as prepared statements from the loop they cost a fraction of
the ORM on a thread, and an open stream holds neither a thread nor a connection. All else uses the ORM.
"""

import asyncio
import functools
import math
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec
import psycopg
from django.db import connection as orm_connection
from django.db.models import Model
from psycopg.types.json import set_json_loads
from psycopg_pool import AsyncConnectionPool, PoolTimeout

from chat.runtime import loop

Connection = psycopg.AsyncConnection[tuple[Any, ...]]
Params = Sequence[Any] | Mapping[str, Any]

POOL_SIZE = 6
TIMEOUT_SECONDS = 5
Unavailable = psycopg.OperationalError

_pools: dict[asyncio.AbstractEventLoop, AsyncConnectionPool[Connection]] = {}
_answered_at = -math.inf


async def _configure(connection: Connection) -> None:
    set_json_loads(msgspec.json.decode, connection)
    # Without the iterative scan, a filtered vector search returns fewer rows than it was asked for.
    await connection.execute("SET hnsw.iterative_scan = relaxed_order")


async def _pool() -> AsyncConnectionPool[Connection]:
    running = asyncio.get_running_loop()
    if running not in _pools:
        django_only = {"context", "cursor_factory"}
        options = {k: v for k, v in orm_connection.get_connection_params().items() if k not in django_only}
        _pools[running] = AsyncConnectionPool(
            kwargs=options | {"autocommit": True, "prepare_threshold": 0},
            configure=_configure,
            min_size=1,
            max_size=POOL_SIZE,
            timeout=TIMEOUT_SECONDS,
            reconnect_timeout=TIMEOUT_SECONDS,
            open=False,
        )
        loop.at_exit(close)
        await _pools[running].open()
    return _pools[running]


async def close() -> None:
    if pool := _pools.pop(asyncio.get_running_loop(), None):
        await pool.close()


async def _borrow(pool: AsyncConnectionPool[Connection]) -> Connection:
    """A long queue is not an outage: wait on for as long as Postgres is answering others."""
    while True:
        try:
            return await pool.getconn()
        except PoolTimeout:
            if time.monotonic() - _answered_at > TIMEOUT_SECONDS:
                raise


async def fetch(sql: str, params: Params = ()) -> list[tuple[Any, ...]]:
    """Run one statement, which is its own transaction, and return its rows. Raises `Unavailable`."""
    global _answered_at
    pool = await _pool()
    spare_attempts = POOL_SIZE  # After a restart of Postgres, every pooled connection fails once.
    while True:
        connection = await _borrow(pool)
        try:
            cursor = await connection.execute(sql, params, binary=True)
            _answered_at = time.monotonic()
            return await cursor.fetchall() if cursor.rownumber is not None else []
        except Unavailable:
            if not (connection.broken and spare_attempts):
                raise
            spare_attempts -= 1
        finally:
            await pool.putconn(connection)


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


@functools.cache
def columns(model: type[Model]) -> dict[str, str]:
    """Column to attribute, for each column that Postgres does not fill in itself."""
    fields = model._meta.concrete_fields
    return {str(f.column): f.attname for f in fields if f is not model._meta.auto_field and not f.generated}


def values(row: Model) -> dict[str, Any]:
    return {column: getattr(row, name) for column, name in columns(type(row)).items()}


def insert(rows: Iterable[Model], *, only_if: str = "true") -> tuple[list[str], dict[str, str]]:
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
