import pytest

from chat.models import CacheEntry
from tests.observability.console.pages import Page, url_of
from tests.support.staff import staff_client

LIST = "/admin/chat/cacheentry/"
ETF, DOCKER = "What is an ETF?", "How do I install Docker?"


@pytest.fixture
def hit(site, visitor):
    """A reworded question, served the older of two entries. The other has never been served."""
    visitor.ask(ETF)
    visitor.ask(DOCKER)
    reply = visitor.ask("what's an ETF")
    assert reply.cached
    return reply.log


def listed(client, **query):
    return Page(client, LIST, **query).all(".field-question")


def rewrite(visitor, question):
    CacheEntry.objects.filter(question=ETF).delete()
    assert not visitor.ask(question).cached


def test_sorting_by_hits_puts_the_most_served_first(hit, admin_client):
    assert (listed(admin_client, o="-3"), listed(admin_client, o="3")) == ([ETF, DOCKER], [DOCKER, ETF])


def test_an_entry_is_found_by_any_wording_its_answer_or_a_trace_id(hit, admin_client):
    for text in (
        hit.question,
        "Please, what is an ETF",
        "exchange",
        f"Ref {hit.trace_id}",
        hit.cached_from_id,
    ):
        assert listed(admin_client, q=text) == [ETF], text
    assert listed(admin_client, q="sourdough") == listed(admin_client, q="'\"\\") == []
    assert listed(staff_client("view_cacheentry"), q=hit.trace_id) == [ETF]


@pytest.mark.parametrize("wording", [ETF, "Please, what is an ETF"])
def test_evicting_from_a_runs_page_takes_the_entry_that_answers_now(wording, hit, visitor, admin_client):
    rewrite(visitor, wording)
    assert "A newer entry" in Page(admin_client, hit).text("#cache")

    first, second = (admin_client.post(url_of(hit, "evict"), follow=True).text for _ in range(2))

    assert "is out of the cache" in first
    assert "Nothing was evicted" in second
    assert listed(admin_client) == [DOCKER]
    assert not visitor.ask(hit.question).cached


def test_evicting_from_an_old_list_says_that_the_entry_was_not(hit, visitor, admin_client):
    rewrite(visitor, ETF)

    told = admin_client.post(LIST, {"action": "evict", "_selected_action": hit.cache_entry_id}, follow=True)

    assert "Not evicted: 1" in told.text
    assert "afresh" not in told.text
