"""One run for those who ask the same new question at once."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db.models.functions import Now
from django.utils import timezone

from chat.cache import lookup
from chat.models import CacheEntry, ChatLog, Claim, Counter
from chat.pipeline import outcomes
from chat.runtime import db, loop
from chat.turn import sharing
from observability.diagnosis.diagnose import diagnose
from observability.expectations import Expectation
from observability.replay import rerun, subject
from tests.observability.console.pages import Page
from tests.support.chat import SITE, eventually
from tests.support.model_server import ENGLISH_DRAFT, HANG
from tests.support.visitor import open_stream

pytestmark = pytest.mark.usefixtures("site")
QUESTION = "How does sourdough bread rise?"


class Crowd:
    """The first draft waits for `answers`, so that whoever asks meanwhile finds a run under way."""

    def __init__(self, models, threads):
        self.models, self.threads, self.asked = models, threads, []
        self.released, self.draft = threading.Event(), ENGLISH_DRAFT
        models.script(writer=[self._held_draft])

    async def _held_draft(self):
        await asyncio.to_thread(self.released.wait, 30)
        return self.draft

    def ask(self, visitor, question=QUESTION, **fields):
        admitted = ChatLog.objects.count()
        self.asked.append(self.threads.submit(visitor.ask, question, **fields))
        eventually(lambda: ChatLog.objects.count() > admitted and "writer" in self.models.stages())

    def answers(self):
        self.released.set()
        return [asking.result() for asking in self.asked]


@pytest.fixture
def crowd(with_model):
    with ThreadPoolExecutor(8) as threads:
        yield (crowd := Crowd(with_model, threads))
        crowd.released.set()


def is_wanted():
    return Claim.objects.filter(wanted_until__gt=timezone.now()).exists()


def test_each_sharer_has_the_answer_and_a_log_a_thread_and_a_quota_of_their_own(crowd, new_visitor):
    for address in ("127.0.0.2", "127.0.0.3", "127.0.0.4"):
        crowd.ask(new_visitor(address))

    first, *others = crowd.answers()

    assert crowd.models.stages() == ["writer", "critic"]
    for reply in others:
        assert (reply.text, reply.slugs, reply.done["remaining"]) == (first.text, ["sourdough"], 49)
        assert (reply.cached, reply.done["usage"]) == (True, {"input": 0, "output": 0})
        log = reply.log
        assert (log.shared, log.position, log.cached_from, log.thread.turns.count()) == (
            True,
            1,
            first.log,
            1,
        )
        assert log.cache_entry == CacheEntry.objects.get()


def test_a_decline_is_shared_but_not_kept_for_whoever_asks_later(crowd, visitor):
    crowd.draft = "NO_ANSWER"
    crowd.ask(visitor)
    crowd.ask(visitor)

    first, second = crowd.answers()

    assert (second.outcome, second.log.shared, second.text) == ("declined", True, first.text)
    assert second.all("related") == first.all("related") != []
    assert visitor.ask(QUESTION).outcome == "answered"


def test_a_sharers_turn_is_replayed_diagnosed_and_shown(crowd, visitor, admin_client):
    crowd.draft = "NO_ANSWER"
    crowd.ask(visitor)
    crowd.ask(visitor)
    first, second = crowd.answers()

    replayed = loop.wait(rerun.exactly(subject.load(second.log).run))
    page = Page(admin_client, f"/admin/chat/chatlog/{second.log.pk}/change/")

    assert replayed.run.result.answer == second.text
    assert first.trace_id in str(diagnose(second.log, Expectation(), offer=False))
    assert page.all("#cache .notice") == [
        "This turn shared a run that was under way for the same question. It called no model of its own."
    ]


@pytest.mark.parametrize("difference", ["page", "bypass", "history", "no cache", "sync"])
def test_what_keeps_a_question_from_an_entry_keeps_it_from_a_run(
    crowd, visitor, staff, site, configure, difference
):
    if difference == "history":
        assert visitor.ask("Hello", "mine").outcome == "small_talk"
    crowd.ask(visitor)
    if difference == "no cache":
        configure(semantic_cache_enabled=False)
    if difference == "sync":
        site.write("sourdough", "Baking sourdough", "Sourdough bread rises on a starter.")
    fields = {
        "page": {"page_url": f"{SITE}/sourdough/"},
        "bypass": {"cacheMode": "bypass"},
        "history": {"thread_id": "mine"},
    }

    second = (staff if difference == "bypass" else visitor).ask(QUESTION, **fields.get(difference, {}))

    assert (second.outcome, second.cached) == ("answered", False)
    assert not crowd.answers()[0].cached


def test_a_run_that_bypasses_the_cache_is_shared_with_nobody(crowd, visitor, staff):
    crowd.ask(staff, cacheMode="bypass")

    assert not visitor.ask(QUESTION).cached


def test_the_run_goes_on_for_the_others_when_its_own_visitor_leaves(crowd, server, visitor):
    with open_stream(server, QUESTION):
        eventually(crowd.models.stages)
        crowd.ask(visitor)
        eventually(is_wanted)

    (stayed,) = crowd.answers()

    assert (stayed.outcome, crowd.models.stages()) == ("answered", ["writer", "critic"])
    left = stayed.log.cached_from
    assert (left.status, left.position, left.input_tokens) == ("abandoned", None, 200)


def test_the_run_stops_when_all_have_left(with_model, server):
    with_model.script(writer=[HANG])
    with open_stream(server, QUESTION):
        eventually(lambda: with_model.hanging)
        with open_stream(server, QUESTION):
            eventually(is_wanted)

    eventually(lambda: ChatLog.objects.filter(status="abandoned").count() == 2)
    assert with_model.stages() == ["writer"]
    eventually(lambda: not with_model.hanging)


def test_a_run_that_outlasts_its_first_hold_is_still_shared(crowd, visitor, monkeypatch):
    monkeypatch.setattr(sharing, "RENEW_SECONDS", 0.05)
    crowd.ask(visitor)
    Claim.objects.update(held_until=timezone.now())
    eventually(Claim.objects.filter(held_until__gt=Now()).exists)
    crowd.ask(visitor)

    assert [reply.cached for reply in crowd.answers()] == [False, True]


def test_those_who_wait_for_a_run_that_fails_are_told_and_refunded(crowd, visitor, monkeypatch):
    crowd.ask(visitor)
    crowd.ask(visitor)
    monkeypatch.setattr("chat.pipeline.validation.validate", None)

    first, second = crowd.answers()

    assert (first.names[-1], second.names) == ("error", ["error"])
    assert first.trace_id in second.log.error
    assert Counter.objects.get(name__startswith="questions").used == 0


def test_one_visitors_spent_share_does_not_degrade_anothers_answer(
    with_model, configure, new_visitor, monkeypatch
):
    configure(daily_token_budget=100_000, visitor_budget_share=0.001)
    heavy, other = new_visitor("127.0.0.2"), new_visitor("127.0.0.3")
    heavy.ask("How do I install Docker?")
    degraded = outcomes.degraded

    async def once_another_waits(*arguments):
        while not await db.select(Claim.objects.exclude(wanted_until=None), "pk"):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        return await degraded(*arguments)

    monkeypatch.setattr(outcomes, "degraded", once_another_waits)
    with ThreadPoolExecutor() as threads:
        refused = threads.submit(heavy.ask, QUESTION)
        eventually(ChatLog.objects.filter(status="running").exists)

        assert (other.ask(QUESTION).outcome, refused.result().outcome) == ("answered", "degraded")


def test_a_turn_that_missed_the_entry_by_a_moment_is_served_it(with_model, visitor, monkeypatch):
    visitor.ask(QUESTION)

    async def too_early(address, config):
        return None

    monkeypatch.setattr(lookup, "find", too_early)

    assert visitor.ask(QUESTION).cached
    CacheEntry.objects.all().delete()
    assert not visitor.ask(QUESTION).cached
