import json
import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from chat.models import ChatLog
from chat.tasks import sweep_turns
from observability.models import Export
from observability.tasks import export_to_langfuse as export
from tests.support.agent import Agent
from tests.support.keys import bearer, new_key
from tests.support.logs import logged
from tests.support.model_server import GOOD_CRITIQUE

pytestmark = pytest.mark.usefixtures("site", "with_model")
QUESTION = "What is the yearly fee of an ETF called?"
REJECTED = "A rejected draft about zebras. [1]"


def test_a_turn_is_a_trace_with_its_steps_model_calls_and_scores(langfuse, visitor):
    reply = visitor.ask(QUESTION, "obs-01")
    export()

    root, *others = langfuse.trace(reply.trace_id)
    assert (root.name, root.parent) == ("blog-rag", None)
    assert (root.get("input"), root.get("output")) == (QUESTION, reply.text)
    expected = {"engine": "builtin", "thread_id": "obs-01", "cache_mode": "default", "steps": reply.agents}
    expected |= {"trace_scope": "production", "confidence": 0.9, "model_usage": reply.done["usage"]}
    assert root.metadata.items() >= expected.items()
    steps = {span.name: span for span in others if span.parent == root.id}
    assert list(steps) == reply.agents
    calls = [(s.name, s.parent, s.get("model.name"), s.get("usage_details")) for s in others if s.get("type")]
    usage = '{"input":100,"output":10}'
    assert calls == [(stage.lower(), steps[stage].id, "scripted", usage) for stage in ("Writer", "Critic")]
    shared = {"langfuse.trace.name": "blog-rag", "langfuse.environment": "production"}
    shared |= {"session.id": reply.log.thread_id.hex, "user.id": reply.log.visitor}
    assert all(span.attributes.items() >= shared.items() for span in (root, *others))
    scores = {name: score["value"] for name, score in langfuse.scores_of(reply.trace_id).items()}
    assert scores == {name: GOOD_CRITIQUE[name] for name in scores}
    assert len(scores) == 4
    assert not Export.objects.exists()


def test_spans_have_the_times_that_were_measured(langfuse, visitor):
    log = visitor.ask(QUESTION).log
    export()

    root, *others = langfuse.trace(log.trace_id)
    assert root.start == pytest.approx(log.created_at.timestamp(), abs=1e-5)
    for step, span in zip(log.steps.all(), others, strict=False):
        assert (span.start - root.start) * 1000 == pytest.approx(log.run_start_ms + step.start_ms, abs=0.01)
        assert (span.end - span.start) * 1000 == pytest.approx(step.duration_ms, abs=0.01)
        assert span.metadata["mapping"] == "mapped"


def test_a_cache_hit_is_one_span_that_names_its_source_and_is_not_scored(langfuse, visitor):
    first, hit = visitor.ask(QUESTION), visitor.ask(QUESTION)
    export()

    (span,) = langfuse.trace(hit.trace_id)
    assert (span.metadata["cached"], span.metadata["cached_from"]) == (True, first.trace_id)
    assert langfuse.scores_of(hit.trace_id) == {}


def test_failed_and_interrupted_turns_are_traced_as_errors(langfuse, visitor, configure):
    configure(pipeline_engine="tests.support.engines.crashing")
    failed = visitor.ask(QUESTION)
    overdue = logged("Anyone there?", status="running", outcome="", deadline=timezone.now() - timedelta(1))
    sweep_turns()
    export()

    (crash,), (cut,) = langfuse.trace(failed.trace_id), langfuse.trace(overdue.trace_id)
    assert (crash.get("level"), crash.get("status_message")) == ("ERROR", "RuntimeError")
    assert (cut.get("level"), cut.metadata["status"], cut.metadata["duration_ms"]) == (
        "ERROR",
        "interrupted",
        None,
    )


def test_an_own_engines_spans_say_how_they_were_observed_and_hold_no_draft(langfuse, visitor, configure):
    configure(pipeline_engine="tests.support.engines.leaky")
    reply = visitor.ask(QUESTION)
    export()

    marks = {span.name: span.metadata["mapping"] for span in langfuse.trace(reply.trace_id)[1:]}
    assert (marks["Research"], marks["Writer"], marks["Critic"]) == ("mapped", "fallback", "unobserved")
    assert "secret draft" not in "".join(langfuse.bodies)


@pytest.mark.parametrize("opted_in", [False, True])
def test_prompts_and_drafts_need_the_opt_in_and_secrets_never_go(
    langfuse, visitor, models, configure, opted_in
):
    configure(langfuse_export_prompts=opted_in)
    models.script(writer=[REJECTED, 401], critic=[GOOD_CRITIQUE | {"confidence": 0.1}])
    secret = uuid.uuid4()
    reply = visitor.ask(QUESTION, str(secret))
    export()

    sent = "".join(langfuse.bodies)
    assert ("zebras" in sent, '\\"system\\"' in sent) == (opted_in, opted_in)
    assert not any(
        text in sent for text in (str(secret), secret.hex, "sk-test", "upstream-detail", "127.0.0.1")
    )
    drafted, failed = (span for span in langfuse.trace(reply.trace_id) if span.name == "writer")
    assert (failed.get("level"), failed.get("status_message")) == ("ERROR", "HTTP 401")
    if opted_in:
        assert json.loads(drafted.get("input"))[1]["content"] in models.prompts("writer")[0]


def test_feedback_is_one_score_that_follows_the_visitors_changes(langfuse, visitor):
    trace_id = visitor.ask(QUESTION).trace_id
    for rating, note, value in (("down", "Wrong fee.", 0), ("up", "", 1)):
        visitor.http.post("/api/feedback", json={"trace_id": trace_id, "rating": rating, "note": note})
        export()
        score = langfuse.scores_of(trace_id)["user_feedback"]
        assert (score["value"], score["comment"]) == (value, note)


@pytest.mark.parametrize("name", ["LANGFUSE_BASE_URL", "LANGFUSE_PUBLIC_KEY", "LANGFUSE_SECRET_KEY"])
def test_with_a_variable_empty_nothing_is_queued_or_sent(langfuse, visitor, settings, name):
    setattr(settings, name, "")
    visitor.http.post("/api/feedback", json={"trace_id": visitor.ask(QUESTION).trace_id, "rating": "up"})
    export()

    assert (ChatLog.objects.count(), Export.objects.count(), langfuse.requests) == (1, 0, [])


def test_a_keys_turns_are_exported_under_its_name_whatever_the_protocol(langfuse, visitor, server):
    key, body = new_key("bot"), {"model": "askai", "messages": [{"role": "user", "content": QUESTION}]}
    trace_ids = [
        visitor.ask(QUESTION, headers=bearer(key)).trace_id,
        visitor.http.post("/v1/chat/completions", json=body, headers=bearer(key)).headers["X-Trace-Id"],
        Agent(server, key).call("ask", question=QUESTION)["trace_id"],
    ]
    export()
    assert [langfuse.trace(each)[0].attributes["user.id"] for each in trace_ids] == ["key:bot"] * 3
