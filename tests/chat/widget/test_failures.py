from datetime import UTC, datetime

from playwright.sync_api import expect

from chat.http import events, origins
from chat.models import ChatLog
from tests.support.chat import PAGES

QUESTION = "What is an ETF?"


def test_a_stream_cut_before_done_says_so_and_keeps_its_reference(widget, monkeypatch):
    ending = events.ending

    def cut_at(event):
        monkeypatch.setattr(events, "ending", lambda turn: ending(turn).partition(b"event: " + event)[0])

    cut_at(b"token")
    turn = widget.ask(QUESTION)
    expect(turn).to_contain_text("The connection was lost")
    expect(turn).to_contain_text(ChatLog.objects.get().trace_id)

    cut_at(b"done")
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


def test_quotes_say_that_the_model_is_unavailable_and_can_be_tried_again(widget, models):
    models.script(writer=[401])
    widget.ask(QUESTION)
    widget.page.reload()
    expect(widget.last.locator(".notice")).to_contain_text("The model is unavailable, so these are quotes")

    widget.button("Try again").click()

    expect(widget.last.locator(".answer")).to_contain_text("The cited passage explains this.")
    expect(widget.last.locator(".notice")).to_have_count(0)
    expect(widget.turns.first.locator(".answer")).to_contain_text("An ETF is a fund")


def test_rejected_drafts_and_a_decline_without_the_model_each_give_their_own_reason(widget, models):
    models.script(writer=["It cites nothing."] * 3)
    expect(widget.ask(QUESTION).locator(".notice")).to_contain_text("No reliable answer could be written")

    widget.button("New thread").click()
    models.script(planner=[401] * 2, writer=[401])
    expect(widget.ask("Where do zebras sleep?").locator(".notice")).to_contain_text("may have been missed")


def test_the_limit_is_stated_once_and_its_wait_runs_down(widget, configure, hold):
    configure(visitor_daily_limit=2)
    widget.page.clock.install(time=datetime(2030, 1, 1, 12, tzinfo=UTC))
    widget.page.reload()
    widget.ask(QUESTION)
    count = widget.page.locator(".quota")
    expect(count).to_have_text("1 question left today")

    hold(widget, "What about leveraged ETFs?")
    widget.button("Stop").click()
    expect(count).to_have_text("0 questions left today")
    widget.button("Try again").click()
    expect(widget.last).to_contain_text("You have reached the limit")
    expect(count).to_be_empty()

    wait = widget.last.inner_text()
    widget.page.clock.fast_forward("01:00")
    expect(widget.last).not_to_have_text(wait, use_inner_text=True)
    widget.page.clock.fast_forward("24:00:00")
    expect(widget.last).to_contain_text("has since been reset")
    expect(widget.button("Try again")).to_be_visible()
    expect(count).to_be_empty()
