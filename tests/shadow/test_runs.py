import asyncio
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from chat.models import CacheEntry, ChatLog, Counter, Thread
from observability import document, erasure
from shadow.models import ShadowRun
from shadow.runs import worker
from shadow.tasks import run_shadows
from tests.support.chat import eventually
from tests.support.model_server import GOOD_CRITIQUE, HANG

QUESTION = "What is a leveraged ETF?"


@pytest.fixture(autouse=True)
def _shadow_mode(site, configure):
    configure(shadow_mode_enabled=True, semantic_cache_enabled=False)


def on_another_worker():
    try:
        run_shadows()
    finally:
        connection.close()


def used():
    return {name.partition(":")[0]: count for name, count in Counter.objects.values_list("name", "used")}


def test_a_cache_hit_a_failed_turn_and_shadow_mode_off_queue_nothing(visitor, configure):
    configure(semantic_cache_enabled=True)
    first = visitor.ask(QUESTION)
    assert visitor.ask(QUESTION).cached
    configure(pipeline_engine="tests.support.engines.crashing")
    assert visitor.ask("How do I bake sourdough?").names[-1] == "error"
    configure(pipeline_engine="builtin", shadow_mode_enabled=False)
    visitor.ask("How do I install Docker?")

    assert [pair.turn_id.hex for pair in ShadowRun.objects.all()] == [first.trace_id]


def test_a_pair_keeps_own_confidences_apart_from_the_judges_scores(visitor, with_model, configure):
    configure(hyde_enabled=True, multi_query_enabled=True)
    with_model.script(writer=["It doubles the day's return. [1]", "It resets daily. [1]"])
    reply = visitor.ask(QUESTION)
    with_model.calls.clear()
    with_model.script(critic=[GOOD_CRITIQUE | {"confidence": 0.4}] * 2)

    run_shadows()

    shown = document.build(reply.log).model_dump()["shadow"]
    primary, baseline = shown["primary"], shown["baseline"]
    assert with_model.stages() == ["writer", "critic", "critic"]
    assert (shown["status"], shown["index_changed"], shown["judge_tokens"]) == ("completed", False, 220)
    assert (primary["response"], primary["confidence"], primary["tokens"]) == (reply.text, 0.9, 440)
    assert (baseline["response"][:16], baseline["confidence"], baseline["tokens"]) == (
        "It resets daily.",
        None,
        110,
    )
    assert primary["judgement"]["confidence"] == baseline["judgement"]["confidence"] == 0.4
    assert {name for name, on in primary["settings"].items() if on != baseline["settings"][name]} == {
        "hyde_enabled", "multi_query_enabled", "page_index_enabled", "critic_enabled",
    }  # fmt: skip
    assert used()["tokens"] == 440 + 110 + 220


def test_the_baseline_gets_the_history_as_it_stood_and_writes_none(visitor, with_model, configure):
    configure(semantic_cache_enabled=True, shadow_mode_enabled=False)
    visitor.ask(QUESTION, "t")
    configure(shadow_mode_enabled=True)
    visitor.ask("When does it reset?", "t")
    configure(shadow_mode_enabled=False)
    visitor.ask("How do I bake sourdough?", "t")
    entries = list(CacheEntry.objects.values())

    run_shadows()

    assert with_model.prompts("writer")[3] == with_model.prompts("writer")[1]
    assert (ChatLog.objects.count(), Thread.objects.get().turn_count, used()["questions"]) == (3, 3, 3)
    assert list(CacheEntry.objects.values()) == entries


def test_without_a_model_there_is_a_pair_and_no_judge(visitor):
    visitor.ask(QUESTION)

    run_shadows()

    pair = ShadowRun.objects.get()
    assert (pair.status, pair.baseline.outcome, pair.judge_model) == ("completed", "quoted", "")
    assert pair.baseline.judgement is None


def test_a_change_to_the_index_in_between_is_flagged(visitor, site):
    visitor.ask(QUESTION)
    site.write("rye", "Rye", "Rye is dense.")

    run_shadows()

    assert ShadowRun.objects.get().index_changed


def test_only_the_sampled_share_is_queued(visitor, configure, monkeypatch):
    configure(shadow_sample_rate=0.25)
    monkeypatch.setattr(
        "shadow.runs.queue.random", type("Dice", (), {"random": iter([0.3, 0.2, 0.9]).__next__})
    )

    replies = [visitor.ask(QUESTION) for _ in range(3)]

    assert ShadowRun.objects.get().turn == replies[1].log


def test_the_daily_cap_is_exact_with_several_workers(visitor, with_model, configure):
    configure(shadow_daily_limit=3, critic_enabled=False)
    for _ in range(2):
        for _ in range(4):
            visitor.ask(QUESTION)
        with ThreadPoolExecutor() as workers:
            list(workers.map(lambda _: on_another_worker(), range(3)))

    assert list(ShadowRun.objects.values_list("status", flat=True)) == ["completed"] * 3
    assert with_model.stages().count("writer") == 8 + 3


def test_the_console_says_why_pairs_stop(visitor, with_model, configure, admin_client):
    def says(words):
        return [words in admin_client.get(url).text for url in ("/admin/shadow/shadowrun/", "/admin/")]

    configure(shadow_daily_limit=1)
    visitor.ask(QUESTION)
    assert says("is reached") == [False, False]
    on_another_worker()
    assert says("shadow_daily_limit of 1 is reached") == [True, True]
    configure(shadow_mode_enabled=False)
    assert says("Shadow mode is off") == [True, False]


def test_a_stalled_baseline_holds_up_no_visitor_and_is_not_run_twice(visitor, with_model):
    asked, released = threading.Event(), threading.Event()

    async def stall():
        asked.set()
        await asyncio.to_thread(released.wait, 60)
        return 400

    first = visitor.ask(QUESTION)
    with_model.script(writer=[stall])

    with ThreadPoolExecutor() as workers:
        stalled = workers.submit(on_another_worker)
        eventually(asked.is_set)
        run_shadows()
        second = visitor.ask(QUESTION)
        released.set()
    stalled.result()

    assert (second.names, second.text) == (first.names, first.text)
    pair = first.log.shadow_run
    assert (pair.status, pair.attempts, pair.judge_model) == ("pending", 1, "")
    run_shadows()
    assert second.log.shadow_run.status == "completed"


def test_a_baseline_whose_model_never_answers_fails(visitor, with_model):
    recording = visitor.ask(QUESTION).log.recording
    recording.data["input"]["config"]["model_timeout_seconds"] = 0.1
    recording.save()
    with_model.script(writer=[HANG] * worker.MAX_ATTEMPTS)

    for _ in range(worker.MAX_ATTEMPTS):
        run_shadows()

    assert ShadowRun.objects.get(status="failed").error.startswith("writer")


def test_a_passing_outage_costs_no_pair(visitor, with_model):
    visitor.ask(QUESTION), visitor.ask("How does sourdough bread rise?")
    with_model.script(writer=[401, 401])

    run_shadows()
    assert list(ShadowRun.objects.values_list("status", flat=True)) == ["pending"] * 2
    run_shadows()
    run_shadows()

    assert list(ShadowRun.objects.values_list("status", flat=True)) == ["completed"] * 2


@pytest.mark.parametrize(("deaths", "status"), [(1, "completed"), (worker.MAX_ATTEMPTS, "failed")])
def test_a_killed_worker_leaves_one_row_and_uses_the_cap_once(visitor, monkeypatch, deaths, status):
    visitor.ask(QUESTION)
    with monkeypatch.context() as patch:
        patch.setattr(worker, "_finish", lambda *_: sys.exit(9))
        for _ in range(deaths):
            with pytest.raises(SystemExit):
                run_shadows()

    run_shadows()
    run_shadows()

    assert (ShadowRun.objects.get().status, used()["shadow runs"]) == (status, 1)


def test_a_spent_budget_stops_the_baselines_model_calls(visitor, with_model, configure):
    configure(daily_token_budget=200)
    visitor.ask(QUESTION)

    run_shadows()

    assert with_model.stages() == ["writer", "critic"]
    assert "budget is spent" in ShadowRun.objects.get(status="failed").error


def test_a_judge_that_scores_one_side_only_scores_neither(visitor, with_model):
    visitor.ask(QUESTION)
    with_model.script(critic=["Looks fine to me."])

    run_shadows()

    pair = ShadowRun.objects.get()
    assert (pair.status, pair.primary.judgement, pair.baseline.judgement) == ("completed", None, None)
    assert "could not be read" in pair.judge_error


def test_a_thread_erased_during_its_shadow_run_stays_erased(visitor, with_model):
    def erase():
        erasure.erase(Thread.objects.get())
        connection.close()

    async def reply_after_erasing():
        await asyncio.to_thread(erase)
        return "It resets daily. [1]"

    visitor.ask(QUESTION)
    with_model.script(writer=[reply_after_erasing])

    run_shadows()

    assert not ShadowRun.objects.exists()
