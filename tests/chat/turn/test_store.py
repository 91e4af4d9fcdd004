"""A turn's two writes, when the way to Postgres fails."""

import pytest
from django.db import connection

from chat.models import ChatLog, Counter, Step, Thread
from chat.runtime import db, loop
from chat.turn import steps, store
from chat.turn.request import TurnRequest
from tests.support.relay import Relay

pytestmark = pytest.mark.usefixtures("site")
QUESTION = "How does sourdough bread rise?"
ADMISSION, CLOSING = b'"status":"running"', b'"status":"completed"'
LOSSES = ["drop the reply", "swallow the reply", "swallow the request"]


@pytest.fixture
def relay(site, monkeypatch):
    direct = connection.get_connection_params()
    relay = Relay(f"{direct['host']}/.s.PGSQL.{direct['port']}")
    loop.wait(relay.start())
    loop.wait(db.close())
    monkeypatch.setattr(db, "STATEMENT_SECONDS", 1)
    with monkeypatch.context() as patch:  # The pool keeps the address that it was made with.
        patch.setitem(connection.settings_dict, "HOST", "127.0.0.1")
        patch.setitem(connection.settings_dict, "PORT", relay.port)
        loop.wait(db.fetch("SELECT 1"))
    yield relay
    loop.wait(db.close())
    loop.wait(relay.stop())


def used():
    return {name.partition(":")[0]: count for name, count in Counter.objects.values_list("name", "used")}


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("write", [ADMISSION, CLOSING])
def test_a_write_whose_reply_is_lost_counts_once_and_the_visitor_is_answered(
    visitor, with_model, relay, write, loss
):
    relay.faults.append((write, loss))

    reply = visitor.ask(QUESTION)

    assert (relay.struck, reply.outcome, reply.done["remaining"]) == (1, "answered", 49)
    assert used() == {"questions": 1, "tokens": 220}
    assert (reply.log.position, Thread.objects.get().turn_count, Step.objects.count()) == (1, 1, 5)


@pytest.mark.parametrize("limit", [2, 50])
def test_a_hit_whose_reply_is_lost_counts_once_even_as_the_days_last_question(
    visitor, configure, relay, limit
):
    configure(visitor_daily_limit=limit)
    visitor.ask(QUESTION)
    relay.faults.append((CLOSING, "drop the reply"))

    reply = visitor.ask(QUESTION)

    assert (relay.struck, reply.cached, reply.done["remaining"]) == (1, True, limit - 2)
    assert (used(), reply.log.thread.turn_count) == ({"questions": 2}, 1)


def test_a_stream_ends_when_postgres_stays_silent(visitor, relay, monkeypatch):
    monkeypatch.setattr(store, "PATIENCE_SECONDS", 1)
    relay.faults += [(CLOSING, "swallow the request")] * 5

    reply = visitor.ask(QUESTION)

    assert (reply.names[-1], reply.log.status) == ("error", "running")
    assert "token" not in reply.names


def test_a_turn_that_cannot_be_admitted_is_refused_without_a_reference(visitor, relay):
    relay.faults += [(ADMISSION, "swallow the request")] * 2

    reply = visitor.ask(QUESTION)

    assert reply.refusal == (503, "unavailable")
    assert "X-Trace-Id" not in reply.response.headers
    assert not ChatLog.objects.exists()


def test_a_log_is_on_disk_before_its_reference_is_given():
    unflushed = []

    class Watching(steps.Caller):
        async def admitted(self, turn):
            sql = "SELECT pg_current_wal_insert_lsn() - pg_current_wal_flush_lsn()"
            unflushed.extend(bytes_left for (bytes_left,) in await db.fetch(sql))

    for _ in range(5):
        loop.wait(steps.take(TurnRequest(QUESTION, bypass_cache=True), Watching()))

    assert unflushed.count(0) >= 4  # Postgres logs things of its own now and then.


@pytest.mark.parametrize("loss", LOSSES)
def test_a_reservation_whose_reply_is_lost_is_made_once(staff, with_model, relay, loss):
    relay.faults.append((b"\0\0\0\6tokens", loss))

    assert (staff.ask(QUESTION).outcome, relay.struck) == ("answered", 1)
    assert Counter.objects.values_list("used", "held").get() == (220, 0)
