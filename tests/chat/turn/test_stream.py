import json
import uuid

import pytest

from chat.corpus.live import LiveIndex
from chat.corpus.search import hybrid
from chat.http import endpoint, events
from chat.models import ChatLog, Counter
from chat.runtime import db, loop
from tests.support.chat import SITE, eventually
from tests.support.model_server import HANG
from tests.support.visitor import open_stream

pytestmark = pytest.mark.usefixtures("site")


def read_until(connection, wanted):
    received = b""
    while wanted not in received:
        more = connection.recv(4096)
        assert more, received
        received += more
    return received


def test_an_answer_streams_its_steps_then_one_token_sources_and_done(visitor, with_model):
    with_model.script(writer=["Sourdough rises on wild yeast. [1]"])
    reply = visitor.ask("How does sourdough bread rise?")

    assert reply.response.headers["Content-Type"].startswith("text/event-stream")
    assert reply.agents == ["Planner", "Research", "Writer", "Validation", "Critic"]
    assert [name for name in reply.names[5:] if name != "related"] == ["token", "sources", "done"]
    assert reply.text == f"Sourdough rises on wild yeast. [[1]]({SITE}/sourdough/)"
    assert reply.all("sources") == [
        [{"title": "Baking sourdough", "url": f"{SITE}/sourdough/", "slug": "sourdough"}]
    ]
    assert reply.all("agent_step")[1] == {
        "agent": "Research",
        "status": "completed",
        "chunks_found": 1,
        "sources_found": 1,
    }
    assert reply.done == {
        "usage": {"input": 200, "output": 20},
        "confidence": 0.9,
        "thread_id": str(uuid.UUID(reply.done["thread_id"])),
        "cached": False,
        "remaining": 49,
        "limit": 50,
        "trace_id": reply.trace_id,
        "outcome": "answered",
    }
    assert with_model.stages() == ["writer", "critic"]


def test_a_turn_is_stored_with_its_steps_and_recording(visitor, with_model):
    reply = visitor.ask("How does sourdough bread rise?")

    log = reply.log
    assert (log.status, log.answer, log.position, log.input_tokens) == ("completed", reply.text, 1, 200)
    assert [step.name for step in log.steps.all()] == reply.agents
    run = log.recording.load()
    assert [call.request.stage for call in run.model_calls] == ["writer", "critic"]
    assert run.searches[0].reply.evidence[0].page.slug == "sourdough"
    assert "sk-test-secret" not in json.dumps(log.recording.data)


def test_with_no_model_the_answer_quotes_the_site(visitor):
    reply = visitor.ask("How does sourdough bread rise?")

    assert (reply.outcome, reply.done["confidence"], reply.slugs) == ("quoted", None, ["sourdough"])
    assert reply.text.startswith("Quoting the site:\n\n> Sourdough bread rises on wild yeast.")
    assert 'title="Baking sourdough">[1]</a>' in reply.all("token")[0]["html"]


def test_a_question_that_the_site_cannot_answer_is_declined_after_one_look_by_the_planner(
    visitor, with_model
):
    reply = visitor.ask("Who painted the Sistine Chapel ceiling?")

    assert (reply.outcome, reply.slugs, with_model.stages()) == ("declined", [], ["planner"])
    assert "couldn't find" in reply.text


def test_steps_and_heartbeats_arrive_while_a_model_is_still_at_work(server, with_model, monkeypatch):
    monkeypatch.setattr(endpoint, "HEARTBEAT_SECONDS", 0.05)
    with_model.script(writer=[HANG])

    with open_stream(server, "How does sourdough bread rise?") as connection:
        eventually(lambda: with_model.hanging)
        received = read_until(connection, b'"Research"') + read_until(connection, events.HEARTBEAT)
        assert b"event: token" not in received
        assert ChatLog.objects.get().status == "running"
    eventually(lambda: ChatLog.objects.get().status != "running")


def test_a_disconnect_stops_the_model_call_and_is_logged(server, with_model):
    with_model.script(writer=[HANG])

    with open_stream(server, "How does sourdough bread rise?"):
        eventually(lambda: with_model.hanging)

    log = eventually(lambda: ChatLog.objects.filter(status="abandoned").first())
    eventually(lambda: not with_model.hanging)
    assert with_model.stages() == ["writer"]
    assert [(step.name, step.status) for step in log.steps.all()][-1] == ("Writer", "cancelled")


def test_a_server_failure_is_an_error_event_that_hides_its_cause_and_refunds(visitor, monkeypatch):
    async def broken(request):
        raise RuntimeError("private detail")

    monkeypatch.setattr(LiveIndex, "search", staticmethod(broken))
    reply = visitor.ask("How does sourdough bread rise?")

    assert reply.names == ["agent_step", "error"]
    assert reply.events[-1][1]["trace_id"] == reply.trace_id
    assert "private detail" not in reply.response.text
    assert (reply.log.status, reply.log.error) == ("failed", "RuntimeError: private detail")
    assert Counter.objects.get(name__startswith="questions").used == 0
    monkeypatch.setattr(LiveIndex, "search", staticmethod(hybrid.search))
    assert visitor.ask("How does sourdough bread rise?").done["remaining"] == 49


def test_past_the_stream_limit_the_answer_is_503(server, visitor, with_model, settings):
    settings.ASKAI_MAX_STREAMS = 1
    with_model.script(writer=[HANG])

    with open_stream(server, "How does sourdough bread rise?"):
        eventually(lambda: with_model.hanging)
        assert visitor.ask("What is an ETF?").refusal == (503, "unavailable")
    eventually(lambda: ChatLog.objects.get().status == "abandoned")


def test_when_embedding_fails_keywords_serve_and_the_step_says_so(visitor, models):
    models.embedding_status = 500
    reply = visitor.ask("At how many degrees is sourdough baked?")

    assert reply.slugs == ["sourdough"]
    assert reply.all("agent_step")[1]["embedding_failed"] is True
    assert "HTTP 500" in reply.log.steps.get(name="Research").error


def test_a_turn_is_on_disk_before_its_done_is_sent_cached_or_not(visitor, monkeypatch):
    fetch, positions = db.fetch, []

    async def noting_the_last_write(sql, params=()):
        rows = await fetch(sql, params)
        if "INSERT INTO threads" in sql:
            positions.extend(await fetch("SELECT pg_current_wal_insert_lsn()::text"))
        return rows

    monkeypatch.setattr(db, "fetch", noting_the_last_write)
    for cached in (False, True, True, True):
        assert visitor.ask("How does sourdough bread rise?").cached == cached
        assert loop.wait(fetch("SELECT pg_current_wal_flush_lsn() >= %s::pg_lsn", positions[-1])) == [(True,)]
