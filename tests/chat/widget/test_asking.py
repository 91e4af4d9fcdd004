import re

from playwright.sync_api import expect

from chat.models import ChatLog, Step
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


def test_a_turn_stopped_before_its_first_step_has_a_reference(widget, models):
    widget.ask(FEE)
    models.script(planner=[HANG])
    widget.send("And why is that?")
    expect(widget.page.get_by_text("48 questions left today")).to_be_visible()

    widget.button("Stop").click()

    expect(widget.last.locator(".reference code")).to_have_text(ChatLog.objects.latest("created_at").trace_id)
    assert eventually(lambda: Step.objects.filter(status="cancelled").first()).name == "Planner"


def test_a_table_keeps_its_line_breaks_and_alignment(widget, models):
    models.script(writer=["| Fund | Fee |\n|---|--:|\n| One<br>Two `<br>` | 0.1% [1] |"])

    cells = widget.ask(FEE).locator("td")

    assert cells.first.inner_text() == "One\nTwo <br>"
    expect(cells.last).to_have_css("text-align", "right")


def test_the_answer_to_a_long_question_comes_into_view(widget):
    turn = widget.ask(f"{FEE}\n" * 60)

    expect(turn.locator(".answer")).to_be_in_viewport(ratio=1)


def test_the_chat_page_is_the_same_widget_with_pages_to_start_from(visit, server):
    widget = visit(url=server)
    expect(widget.box).to_be_focused()

    widget.button("What is an ETF?").click()

    expect(widget.last.locator(".sources")).to_contain_text("What is an ETF?")
