import re

from playwright.sync_api import expect

from chat.models import ChatLog
from observability.models import Feedback
from tests.support.chat import eventually
from tests.support.model_server import HANG

FEE = "What is the expense ratio of an ETF?"


def test_an_answer_shows_markdown_sources_quota_and_a_reference(visit, models, host):
    models.script(writer=["It is the **yearly fee** of the fund. [1]\n\n```python\nprint(a < b)\n```"])
    widget = visit(permissions=["clipboard-read", "clipboard-write"])

    turn = widget.ask(FEE)

    log = ChatLog.objects.get()
    expect(turn.locator("strong")).to_have_text("yearly fee")
    expect(turn.locator("pre")).to_have_text("print(a < b)")
    expect(turn.get_by_label("Source 1: What is an ETF?")).to_have_attribute(
        "href", f"{host.origin}/etf/#part-1"
    )
    expect(turn.locator(".sources .page-title")).to_have_text(["What is an ETF?"])
    expect(turn.locator(".related a")).to_have_text([page["title"] for page in log.related])
    expect(widget.page.get_by_text("49 questions left today")).to_be_visible()
    expect(widget.page.get_by_role("status")).to_contain_text("It is the yearly fee")
    widget.button("Copy reference").click()
    assert widget.page.evaluate("navigator.clipboard.readText()") == log.trace_id


def test_a_cached_answer_still_lists_its_sources(widget):
    widget.ask(FEE)
    widget.button("New thread").click()

    turn = widget.ask(FEE)

    expect(turn).to_contain_text("Answered before")
    expect(turn.locator(".sources .page-title")).to_have_text(["What is an ETF?"])
    assert ChatLog.objects.values("thread").distinct().count() == 2


def test_a_thread_follows_the_visitor_to_another_page_and_tab(widget, host):
    widget.ask(FEE).locator("a.citation").click()
    widget.page.wait_for_url(f"{host.origin}/etf/#part-1")
    expect(widget.last).to_be_visible()
    tab = widget.page.context.new_page()
    tab.goto(host.origin)

    widget.ask("What about leveraged ETFs?")

    first, second = ChatLog.objects.order_by("created_at")
    assert second.input_turns == [first.trace_id]
    expect(tab.locator(".question")).to_have_text([FEE, "What about leveraged ETFs?"])


def test_progress_is_live_and_stop_ends_the_run(widget, models):
    models.script(writer=[HANG])
    widget.send(FEE)
    expect(widget.last).to_contain_text(re.compile(r"Found \d+ passages? on \d+ pages?Preparing the answer"))

    widget.button("Stop").click()

    expect(widget.last).to_contain_text("Stopped.")
    eventually(ChatLog.objects.filter(status="abandoned").exists)
    widget.button("Try again").click()
    expect(widget.last.locator(".answer")).to_be_visible()
    expect(widget.turns).to_have_count(1)


def test_thumbs_and_a_note_reach_the_server_and_can_be_changed(widget):
    widget.ask(FEE)

    widget.button("Not helpful").click()
    widget.page.get_by_label("What was wrong or missing?").fill("No figures")
    widget.button("Send note").click()
    expect(widget.button("Send note")).to_be_hidden()
    widget.page.reload()
    expect(widget.button("Not helpful")).to_have_attribute("aria-pressed", "true")
    widget.button("Helpful").click()

    expect(widget.button("Helpful")).to_have_attribute("aria-pressed", "true")
    assert Feedback.objects.values_list("rating", "note").get() == ("up", "No figures")


def test_the_chat_page_is_the_same_widget_with_pages_to_start_from(visit, server):
    widget = visit(url=server)
    expect(widget.box).to_be_focused()

    widget.button("What is an ETF?").click()

    expect(widget.last.locator(".sources")).to_contain_text("What is an ETF?")
