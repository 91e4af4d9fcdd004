import asyncio

import pytest
from django.db import connection

from chat.runtime import db, loop


@pytest.fixture
def new_pool(transactional_db):
    loop.wait(db.close())
    yield
    loop.wait(db.close())


async def many(count, sql):
    return await asyncio.gather(*(db.fetch(sql) for _ in range(count)))


def test_a_queue_that_outlasts_the_timeout_is_served_while_postgres_answers(new_pool, monkeypatch):
    monkeypatch.setattr(db, "POOL_SIZE", 1)
    monkeypatch.setattr(db, "TIMEOUT_SECONDS", 1)

    assert loop.wait(many(70, "SELECT 1 FROM pg_sleep(0.02)")) == [[(1,)]] * 70


def test_connections_that_postgres_dropped_are_replaced_unseen(new_pool):
    pids = {rows[0][0] for rows in loop.wait(many(12, "SELECT pg_backend_pid() FROM pg_sleep(0.02)"))}
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_terminate_backend(pid, 5000) FROM unnest(%s::int[]) pid", [list(pids)])

    assert loop.wait(db.fetch("SELECT 1")) == [(1,)]


def test_a_lone_caller_keeps_one_connection_until_postgres_drops_it(new_pool):
    loop.wait(many(12, "SELECT pg_sleep(0.02)"))

    (pid,) = {loop.wait(db.fetch("SELECT pg_backend_pid()"))[0][0] for _ in range(6)}
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_terminate_backend(%s, 5000)", [pid])

    assert loop.wait(db.fetch("SELECT pg_backend_pid()")) != [(pid,)]
