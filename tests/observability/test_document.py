import io
import json

import pytest
from django.core.management import CommandError, call_command

from chat.models import Recording
from observability.models import Feedback
from tests.support.logs import logged
from tests.support.staff import staff_client


def printed(trace_id):
    call_command("show_run", trace_id, stdout=(out := io.StringIO()))
    return out.getvalue()


def shown(trace_id):
    return json.loads(printed(trace_id))


def test_the_command_and_the_api_give_the_same_whole_run(site, visitor, with_model, admin_client):
    with_model.script(writer=["A stray citation. [9]"])
    reply = visitor.ask("What is an ETF?", "chat")
    Feedback.objects.create(turn=reply.log, rating="down", note="Vague")

    run, response = shown(reply.trace_id), admin_client.get(f"/api/runs/{reply.trace_id}")

    assert response.json() == run
    assert "no-store" in response["Cache-Control"]
    assert (run["version"], run["answer"], run["thread"]["id"], run["notes"]) == (1, reply.text, "chat", [])
    assert [step["name"] for step in run["steps"]] == reply.agents
    assert run["recording"]["drafts"][0]["rejected_by"] == "Validation"
    assert run["recording"]["searches"][0]["reply"]["candidates"][0]["scores"]["keyword"] > 0
    assert run["recording"]["model_calls"][0]["request"]["prompt"] in with_model.prompts("writer")[0]
    assert (run["feedback"]["note"], run["shadow"]) == ("Vague", None)
    assert "sk-test-secret" not in response.text


def test_a_cache_hit_and_a_pruned_recording_are_stated(site, visitor):
    first, second = visitor.ask("What is an ETF?"), visitor.ask("What is an ETF?")
    Recording.objects.all().delete()

    pruned, hit = shown(first.trace_id), shown(second.trace_id)

    assert pruned["recording"] is hit["recording"] is pruned["cache"] is None
    assert "has been pruned" in pruned["notes"][0]
    assert "Retrieval did not run" in hit["notes"][0]
    assert hit["cache"]["written_by"] == first.trace_id


def test_it_has_the_checkpoint_that_a_turn_read_and_the_one_that_it_wrote(site, visitor, configure):
    configure(checkpoint_threshold_ratio=0)
    first, second = (shown(visitor.ask(q, "chat").trace_id) for q in ("What is an ETF?", "And its fees?"))

    assert first["checkpoints"]["read"] is None
    assert first["checkpoints"]["written"] == second["checkpoints"]["read"] is not None


def test_the_api_is_for_staff_and_withholds_what_they_may_not_view(site, visitor, client):
    url = f"/api/runs/{visitor.ask('What is an ETF?').trace_id}"

    for address in (url, "/api/runs"):
        assert client.get(address).status_code == 401
        assert staff_client().get(address).json()["error"] == "forbidden"
    run = staff_client("view_chatlog").get(url).json()
    assert run["recording"] is None
    assert "You have no permission to view `recording`." in run["notes"]


def test_the_api_lists_runs_newest_first_a_page_at_a_time(admin_client):
    for n in range(3):
        logged(f"Fees {n}")
    logged("Fees on trial", scope="eval")
    wanted = {"q": "fees", "scope": "production", "limit": 2}

    first = admin_client.get("/api/runs", wanted).json()
    rest = admin_client.get("/api/runs", wanted | {"before": first[-1]["created_at"]}).json()

    assert [run["question"] for run in first + rest] == ["Fees 2", "Fees 1", "Fees 0"]


@pytest.mark.parametrize(("trace_id", "cause"), [("abc", "is not a trace id"), ("0" * 32, "No run has")])
def test_a_bad_trace_id_is_named(trace_id, cause, admin_client):
    response = admin_client.get(f"/api/runs/{trace_id}")

    assert (response.status_code, cause in response.json()["message"]) == (404, True)
    with pytest.raises(CommandError, match=cause):
        printed(trace_id)


def test_chinese_is_printed_readably_and_nothing_can_drive_the_terminal(db):
    turn = logged("課程\x1b[2J\x9b2J\x7f")

    text = printed(turn.trace_id)

    assert r"課程\u001b[2J\u009b2J\u007f" in text
    assert json.loads(text)["question"] == turn.question
