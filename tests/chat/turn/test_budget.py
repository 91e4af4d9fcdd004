"""Reserving and settling tokens. benchmarks/spending.py has the trials that need several processes."""

import uuid

import pytest
from django.utils import timezone

from chat.models import Charge, ChatLog, Counter, Reservation
from chat.pipeline.config import RagConfig
from chat.pipeline.run import RunInput
from chat.runtime import loop
from chat.turn import budget, saved_settings, steps, sweep
from chat.turn.request import TurnRequest
from observability.replay import rerun
from tests.support.chat import eventually
from tests.support.model_server import HANG
from tests.support.visitor import open_stream

pytestmark = pytest.mark.usefixtures("site")
QUESTION, ANOTHER = "How does sourdough bread rise?", "How do I install Docker?"


def counter(name=budget.TOKENS):
    return Counter.objects.filter(name=name).values_list("used", "held").first()


def test_tokens_are_held_during_a_call_and_counted_if_the_visitor_leaves(with_model, server):
    with_model.script(writer=[HANG])
    with open_stream(server, QUESTION):
        eventually(lambda: with_model.hanging)
        used, held = counter()
        assert (used, held > with_model.calls[0].body["max_tokens"]) == (0, True)

    log = eventually(ChatLog.objects.filter(status="abandoned").first)
    charge = log.charges.get()
    assert (charge.stage, charge.estimated) == ("writer", True)
    assert charge.input_tokens == pytest.approx(len(with_model.prompts("writer")[0]) / 4, rel=0.1)
    assert counter() == (charge.tokens, 0) == (log.input_tokens + log.output_tokens, 0)
    assert not Reservation.objects.exists()


@pytest.mark.parametrize(("replies", "is_charged"), [([HANG], True), ([401], False)])
def test_a_call_that_timed_out_is_counted_and_one_that_was_refused_is_not(
    visitor, with_model, configure, replies, is_charged
):
    configure(model_timeout_seconds=2)
    with_model.script(writer=replies)

    assert visitor.ask(QUESTION).outcome == "degraded"
    used, held = counter()
    assert (used > 0, held) == (is_charged, 0)


def test_a_later_call_is_held_to_the_budget_too(visitor, with_model, configure, monkeypatch):
    configure(daily_token_budget=200)
    monkeypatch.setattr(with_model, "usage", lambda call, text: (5000, 10))

    assert visitor.ask(QUESTION).outcome == "degraded"
    assert (with_model.stages(), counter()) == (["writer"], (5010, 0))


def test_a_reply_that_gives_no_count_is_estimated(visitor, with_model, monkeypatch):
    monkeypatch.setattr(with_model, "usage", lambda call, text: (0, 0))

    charges = visitor.ask(QUESTION).log.charges.all()

    assert [(c.estimated, c.input_tokens > 0, c.output_tokens > 0) for c in charges] == [(True,) * 3] * 2


@pytest.mark.parametrize("by", ["the sweep", "a run that waits"])
def test_a_killed_runs_reservation_is_given_back_less_its_prompt(visitor, with_model, configure, by):
    configure(daily_token_budget=10_000)
    killed = budget.Account(
        uuid.uuid4(), timezone.now(), budget.of_visitors(RagConfig(daily_token_budget=10_000))
    )
    loop.wait(killed.cover(10_000, ahead=0, prompt_tokens=700, seconds=0))
    assert counter() == (0, 10_000)

    if by == "the sweep":
        sweep.sweep()

    assert (visitor.ask(QUESTION).outcome, counter()) == ("answered", (700 + 220, 0))


def test_a_visitors_share_grows_with_a_quota_past_fifty():
    assert [budget.share_of("v", asked, RagConfig()).limit for asked in (1, 50, 100)] == [
        250_000,
        250_000,
        500_000,
    ]


def test_a_visitor_past_their_share_gets_quotes_and_the_cache(new_visitor, with_model, configure):
    configure(daily_token_budget=100_000, visitor_budget_share=0.002)
    heavy = new_visitor("127.0.0.2")

    outcomes = [heavy.ask(question).outcome for question in (QUESTION, ANOTHER, QUESTION)]

    assert outcomes == ["answered", "degraded", "answered"]
    assert new_visitor("127.0.0.3").ask(ANOTHER).outcome == "answered"


def test_evaluations_and_reruns_have_a_budget_of_their_own(visitor, with_model, configure):
    configure(evaluation_token_budget=200)
    given = RunInput(QUESTION, loop.wait(saved_settings.current()))
    case = TurnRequest(QUESTION, staff="command", scope=ChatLog.Scope.EVAL, bypass_cache=True)

    assert loop.wait(rerun.changed(given)).run.result.outcome == "answered"
    assert loop.wait(steps.take(case)).log.outcome == "degraded"

    assert (counter("evaluation tokens"), counter()) == ((220, 0), None)
    assert sorted(Charge.objects.values_list("scope", "stage")) == [("eval", "critic"), ("eval", "writer")]
    assert visitor.ask(QUESTION).outcome == "answered"
