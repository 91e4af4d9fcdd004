from unittest import mock

import pytest
from playwright.sync_api import expect

from chat.corpus.queries import PageRef
from chat.models import ChatLog
from chat.pipeline import builtin
from chat.pipeline.run import Outcome, RunResult
from chat.turn import steps

FEE = "What is the expense ratio of an ETF?"


def sent_from(widget, address):
    """The `page_url` of a question that is asked after a client-side router has moved to this address."""
    widget.page.evaluate("(address) => history.pushState(null, '', address)", address)
    with mock.patch.object(steps, "take", wraps=steps.take) as take:
        widget.ask(FEE)
    return take.call_args.args[0].page_url or None


def test_each_question_tells_the_current_page_without_its_query_or_fragment(widget, host):
    assert sent_from(widget, "/etf/?email=a@b.example#part-1") == f"{host.origin}/etf/"
    assert sent_from(widget, "/docker/") == f"{host.origin}/docker/"
    assert sent_from(widget, "/#/guide") is None
    assert ChatLog.objects.earliest("created_at").page_url == f"{host.origin}/etf/"


@pytest.mark.parametrize(
    "how", [{"head": '<link rel="canonical" href="/?p=1">'}, {"tag": 'data-page-query="id, p"'}]
)
def test_a_parameter_that_names_the_page_is_kept(visit, host, how):
    assert sent_from(visit(**how), "/?token=secret&p=2") == f"{host.origin}/?p=2"


def test_the_chat_page_is_not_taken_for_the_home_page(visit, server):
    assert sent_from(visit(url=server), "/") is None


def test_small_talk_is_only_its_words(widget, small_talk):
    widget.ask("hi")
    widget.page.reload()

    expect(widget.last).to_have_text("hiHello!")
    expect(widget.last.locator("button")).to_have_count(0)


def test_a_decline_offers_the_closest_pages(widget, monkeypatch, host):
    async def decline(run):
        close = PageRef("Baking sourdough", f"{host.origin}/sourdough/", "sourdough", "", "en", "")
        return RunResult("No page says.", Outcome.DECLINED, run.question, related=(close,))

    monkeypatch.setattr(builtin, "answer", decline)

    expect(widget.ask("Rye?").locator(".related")).to_have_text("Closest pagesBaking sourdough")
