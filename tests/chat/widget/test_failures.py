from playwright.sync_api import expect

from chat.http import origins
from chat.models import ChatLog
from tests.support.chat import PAGES

QUESTION = "What is an ETF?"


def test_a_stream_cut_before_done_says_so_and_keeps_its_reference(widget):
    def cut_at(event):
        def cut(route):
            response = route.fetch()
            route.fulfill(response=response, body=response.text().partition(f"event: {event}")[0])

        widget.page.route("**/api/chat", cut, times=1)

    cut_at("token")
    turn = widget.ask(QUESTION)
    expect(turn).to_contain_text("The connection was lost")
    expect(turn).to_contain_text(ChatLog.objects.get().trace_id)

    cut_at("done")
    widget.button("Try again").click()
    expect(turn.locator(".answer")).to_be_visible()
    expect(turn).to_contain_text("The connection was lost")


def test_refusals_are_explained(widget, configure, site):
    widget.box.fill("x" * 4001)
    expect(widget.page.get_by_text("shorten this to 4,000 characters")).to_be_visible()
    expect(widget.button("Send")).to_be_disabled()

    expect(widget.ask("a\0b")).to_contain_text("NUL")

    configure(visitor_daily_limit=0)
    expect(widget.ask(QUESTION)).to_contain_text("limit on questions. You can ask again in")

    site.delete(*PAGES)  # Being indexed was all that let this site in.
    origins.forget()
    expect(widget.ask(QUESTION)).to_contain_text("not set up for this site")

    widget.page.context.set_offline(True)
    expect(widget.ask(QUESTION)).to_contain_text("could not be reached")


def test_feedback_that_was_not_sent_is_not_shown_as_given(widget):
    widget.ask(QUESTION)
    widget.page.route("**/api/feedback", lambda route: route.abort())

    widget.button("Helpful").click()

    expect(widget.last).to_contain_text("Your feedback was not sent")
    expect(widget.button("Helpful")).to_have_attribute("aria-pressed", "false")


def test_the_widget_works_where_storage_is_blocked(widget):
    blocked = "{get() { throw new DOMException('Blocked', 'SecurityError') }}"
    widget.page.add_init_script(f"Object.defineProperty(window, 'localStorage', {blocked})")
    widget.page.reload()

    widget.ask(QUESTION)
    widget.ask("What about leveraged ETFs?")

    assert ChatLog.objects.values("thread").distinct().count() == 1
