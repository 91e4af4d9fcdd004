import json

import pytest
from django.core.management import CommandError, call_command

from chat.models import CacheEntry, ChatLog, Checkpoint, Counter, Recording
from chat.pipeline import builtin, prompting
from observability import investigations
from observability.expectations import Expectation
from observability.models import Investigation
from observability.replay.turns import Changes
from tests.support.chat import PAGES, eventually
from tests.support.model_server import GOOD_CRITIQUE, HANG
from tests.support.visitor import open_stream

pytestmark = pytest.mark.usefixtures("site")
ETF, DOCKER = "What is an ETF?", "How do I install Docker?"


@pytest.fixture
def replay(capsys):
    def run(*arguments):
        capsys.readouterr()
        try:
            call_command("replay_thread", *arguments, "--json")
            status = 0
        except SystemExit as stop:
            status = stop.code
        except CommandError as error:
            status = error.returncode
        return status, json.loads(capsys.readouterr().out or '{"turns": []}')["turns"]

    return run


def test_a_thread_replays_byte_for_byte_with_no_model_and_no_site(
    visitor, with_model, site, configure, replay
):
    visitor.ask(ETF)
    configure(checkpoint_threshold_ratio=0.005, model_timeout_seconds=0.3)
    with_model.script(
        planner=[{"standalone_question": "What is a leveraged ETF?"}],
        writer=["Bad. [9]", "Doubted. [1]", "It resets daily. [1]", HANG],
        critic=[GOOD_CRITIQUE | {"confidence": 0.1}],
    )
    replies = [
        visitor.ask(question, "t") for question in (ETF, "And the risky kind?", DOCKER, "Who is Zeus?")
    ]
    assert [reply.outcome for reply in replies] == ["answered", "answered", "degraded", "declined"]
    assert replies[0].cached
    assert Checkpoint.objects.exists()
    site.delete(*PAGES)
    configure(critic_enabled=False, model="another")
    with_model.reset()

    status, turns = replay("t")

    assert status == 0
    assert [turn["answer"] for turn in turns] == [reply.text for reply in replies]
    assert (with_model.calls, with_model.embedded) == ([], [])


def test_calls_are_matched_by_request_and_not_by_their_order(visitor, with_model, configure, replay):
    configure(hyde_enabled=True, multi_query_enabled=True)
    with_model.script(hyde=["Start the daemon."], multi_query=[{"queries": ["Docker setup"]}])
    recording = visitor.ask(DOCKER, "t").log.recording
    first, second = recording.data["model_calls"][:2]
    first["start_ms"], second["start_ms"] = second["start_ms"], first["start_ms"]
    recording.save()

    assert replay("t")[0] == 0


def test_failed_and_abandoned_turns_replay_to_the_same_end(server, visitor, with_model, configure, replay):
    with_model.script(writer=[HANG])
    with open_stream(server, DOCKER):
        eventually(lambda: with_model.hanging)
    abandoned = eventually(lambda: ChatLog.objects.filter(status="abandoned").first())
    configure(pipeline_engine="tests.support.engines.crashing")
    visitor.ask(DOCKER, "t")

    assert [replay(thread)[1][0]["verdict"] for thread in (abandoned.thread.name, "t")] == ["identical"] * 2


def test_a_changed_prompt_is_reported_as_the_first_divergence(visitor, with_model, monkeypatch, replay):
    visitor.ask(DOCKER, "t")
    monkeypatch.setitem(prompting._PROMPTS, "writer", "Answer in rhyme.")

    status, (turn,) = replay("t")

    assert (status, turn["verdict"], turn["divergence"]["call"]) == (2, "diverged", "writer")
    assert "+Answer in rhyme." in turn["divergence"]["diff"]


def test_changed_code_that_gives_another_answer_exits_with_1(visitor, with_model, monkeypatch, replay):
    with_model.script(writer=["Bad. [9]"])
    visitor.ask(DOCKER, "t")
    monkeypatch.setattr(builtin.validation, "problems", lambda *_, **__: ())
    monkeypatch.setattr(builtin.refusals, "gives_up", lambda text: True)
    monkeypatch.setattr(builtin.Context, "has_model", lambda run, stage: stage != "planner")

    status, (turn,) = replay("t")

    assert (status, turn["outcome"]) == (1, "declined")
    assert "no longer makes" in turn["divergence"]["reason"]


def test_a_live_replay_shows_todays_answer_and_touches_nothing(visitor, site, replay):
    visitor.ask(DOCKER, "t")
    site.write("docker", "Installing Docker", "Install Docker with the convenience script.")
    before = [list(model.objects.values()) for model in (ChatLog, CacheEntry, Counter)]

    status, (turn,) = replay("t", "--live")

    assert status == 1
    assert "+> Install Docker with the convenience script." in turn["diff"]
    assert repr(before) == repr([list(model.objects.values()) for model in (ChatLog, CacheEntry, Counter)])


def test_an_outage_in_a_live_replay_is_not_a_changed_answer(visitor, with_model, replay):
    visitor.ask(DOCKER, "t")
    with_model.script(writer=[401])

    assert replay("t", "--live")[0] == 2


def test_without_history_changes_that_one_input(visitor, replay):
    visitor.ask(DOCKER, "t")
    follow_up = visitor.ask("tell me more", "t")

    status, (turn,) = replay("t", "--turn", follow_up.trace_id, "--without", "history")

    assert (status, turn["recorded_outcome"], turn["outcome"]) == (1, "quoted", "declined")


def test_a_changed_setting_reuses_the_replies_that_still_fit(visitor, with_model, replay):
    with_model.script(writer=["A right draft. [1]"] * 3, critic=[GOOD_CRITIQUE | {"confidence": 0}] * 3)
    visitor.ask(DOCKER, "t")
    with_model.reset()

    status, (turn,) = replay("t", "--set", "critic_enabled=false")

    assert (status, turn["live_calls"], with_model.calls) == (1, [], [])
    assert turn["answer"].startswith("A right draft.")


def test_what_cannot_be_replayed_exits_with_2(new_visitor, replay):
    for address in ("127.0.0.1", "127.0.0.2"):
        new_visitor(address).ask(DOCKER, "shared")
    other = new_visitor().ask(ETF, "pruned")
    Recording.objects.filter(turn=other.log).delete()

    assert [replay(thread)[0] for thread in ("unknown", "shared", "pruned")] == [2, 2, 2]
    assert replay("shared", "--turn", other.trace_id)[0] == 2
    assert replay("pruned", "--set", "nonsense=1")[0] == 2
    assert replay("pruned", "--live")[0] == 0


def test_queued_investigations_are_run_once_and_keep_their_reports(visitor):
    log = visitor.ask(DOCKER).log
    for options in (Changes(), Expectation(text="Podman"), Changes(settings={"nonsense": 1})):
        investigations.queue(log, options)

    investigations.run_pending()
    investigations.run_pending()

    replayed, diagnosed, failed = Investigation.objects.order_by("pk")
    assert (investigations.report_of(replayed).verdict, replayed.attempts) == ("identical", 1)
    assert investigations.report_of(diagnosed).cause == "content_gap"
    assert (failed.status, "nonsense" in failed.error) == ("failed", True)
