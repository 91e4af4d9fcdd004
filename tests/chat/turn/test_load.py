"""One visitor's burst, and searches that load or missing vectors have weakened."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from chat.corpus.index import vectors
from chat.corpus.models import Vector
from chat.models import CacheEntry, ChatLog
from chat.turn import bursts
from observability.review import signs
from tests.support.chat import eventually
from tests.support.model_server import ENGLISH_DRAFT

pytestmark = pytest.mark.usefixtures("site")


def test_a_burst_waits_outside_while_another_visitor_is_answered(
    with_model, new_visitor, configure, monkeypatch
):
    async def held():
        await asyncio.to_thread(released.wait, 30)
        return ENGLISH_DRAFT

    released, eager = threading.Event(), new_visitor("127.0.0.2")
    monkeypatch.setattr(bursts, "FEWEST_AT_ONCE", 2)
    configure(visitor_daily_limit=5, semantic_cache_enabled=False)
    with_model.script(writer=[held, held])
    with ThreadPoolExecutor(5) as threads:
        asked = [threads.submit(eager.ask, "How does sourdough bread rise?") for _ in range(5)]
        eventually(lambda: with_model.stages().count("writer") == 2)
        eventually(lambda: [burst.turns for burst in bursts._bursts.values()] == [5])

        assert ChatLog.objects.count() == 2
        assert new_visitor("127.0.0.3").ask("How does sourdough bread rise?").outcome == "answered"
        released.set()

    assert [reply.result().outcome for reply in asked] == ["answered"] * 5
    eventually(lambda: not bursts._bursts)


def reasons(reply):
    return signs.logged_reasons(signs.with_signs(ChatLog.objects.filter(pk=reply.log.pk)).get())


def test_a_search_without_its_vectors_claims_no_gap_and_is_not_cached(visitor):
    Vector.objects.all().delete()
    missed, found = visitor.ask("Who won the football cup?"), visitor.ask("How does sourdough bread rise?")

    assert (missed.outcome, reasons(missed)) == ("declined", {"degraded"})
    assert "may have missed the answer" in missed.text
    assert found.slugs == ["sourdough"]
    assert found.all("agent_step")[1]["embedding_failed"] is True
    assert not CacheEntry.objects.exists()

    vectors.fill()
    missed = visitor.ask("Who won the football cup?")

    assert (missed.text.startswith("I couldn't find"), reasons(missed)) == (True, {"declined"})
