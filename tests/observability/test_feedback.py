import json
import uuid
from datetime import UTC, datetime

import httpx
import pytest

from chat.runtime import db
from observability import feedback
from observability.models import Feedback
from tests.support.chat import SITE
from tests.support.logs import logged


@pytest.fixture
def turn(server):
    return logged("What is an ETF?")


@pytest.fixture
def send(server, turn):
    with httpx.Client(base_url=server) as http:

        def send(headers=None, raw=None, **fields):
            body = raw or json.dumps({"trace_id": turn.trace_id, "rating": "down"} | fields)
            headers = {"Content-Type": "application/json", **(headers or {})}
            return http.post("/api/feedback", content=body, headers=headers)

        yield send


def test_a_change_of_mind_replaces_the_rating_keeps_the_note_and_reopens_it(send, turn):
    assert send(note=" 過時了 ").json() == {"rating": "down", "note": "過時了"}
    Feedback.objects.update(handled=True)

    assert send(rating="up").status_code == 200

    saved = Feedback.objects.get()
    assert (saved.turn, saved.rating, saved.note, saved.handled) == (turn, "up", "過時了", False)


def test_a_rating_of_null_takes_it_back_with_its_note(send):
    send(note="Out of date")

    assert [send(rating=None).json() for _ in range(2)] == [{"rating": None, "note": ""}] * 2
    assert not Feedback.objects.exists()


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"rating": "meh"}, 400, "rating"),
        ({"trace_id": "abc"}, 400, "trace_id"),
        ({"trace_id": uuid.uuid4().hex}, 404, "trace_id"),
        ({"note": "x" * 2001}, 400, "2000 characters"),
        ({"note": "a\0b"}, 400, "NUL"),
        ({"note": "a\ud800b"}, 400, "note"),
        ({"raw": "{"}, 400, "Cannot parse"),
    ],
)
def test_bad_feedback_is_refused_with_its_cause(send, fields, status, cause):
    response = send(**fields)

    assert response.status_code == status
    assert cause in response.json()["message"]
    assert not Feedback.objects.exists()


def test_only_an_allowed_origin_may_send_feedback(site, send):
    refused = send({"Origin": "https://elsewhere.example"})
    assert (refused.status_code, refused.json()["error"]) == (403, "origin_forbidden")
    assert not Feedback.objects.exists()

    assert send({"Origin": SITE}).headers["Access-Control-Allow-Origin"] == SITE
    assert send({"Origin": SITE}, rating="meh").headers["Access-Control-Allow-Origin"] == SITE


def test_feedback_is_rate_limited(send, monkeypatch):
    monkeypatch.setattr("django.utils.timezone.now", lambda: datetime(2030, 1, 1, tzinfo=UTC))

    *allowed, refused = [send() for _ in range(feedback.PER_MINUTE + 1)]

    assert {response.status_code for response in allowed} == {200}
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "60")


def test_without_the_database_feedback_is_refused_for_now(send, monkeypatch):
    async def down(*args):
        raise db.Unavailable

    monkeypatch.setattr(db, "fetch", down)

    assert send().json()["error"] == "unavailable"
