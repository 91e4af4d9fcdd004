from playwright.sync_api import expect

from observability.models import Feedback

QUESTION = "What is an ETF?"


def given():
    return list(Feedback.objects.values_list("rating", "note"))


def test_a_note_is_sent_by_enter_and_goes_with_its_rating(widget):
    turn = widget.ask(QUESTION)
    widget.button("Not helpful").click()
    note = widget.page.get_by_label("What was wrong or missing?")
    for key in ("a", "Shift+Enter", "b", "Enter"):
        note.press(key)
    expect(turn).to_contain_text("Your note was sent")
    assert given() == [("down", "a\nb")]

    widget.page.reload()
    expect(widget.button("Not helpful")).to_have_attribute("aria-pressed", "true")
    widget.button("Helpful").click()
    expect(widget.button("Helpful")).to_have_attribute("aria-pressed", "true")
    assert given() == [("up", "")]

    widget.page.get_by_label("What helped?").fill("The link")
    widget.button("Send note").click()
    expect(widget.button("Send note")).to_be_hidden()
    assert given() == [("up", "The link")]

    widget.button("Helpful").click()
    expect(turn).to_contain_text("Your rating was taken back")
    expect(widget.button("Helpful")).to_have_attribute("aria-pressed", "false")
    assert given() == []


def test_feedback_that_was_not_sent_is_not_shown_as_given(widget):
    widget.ask(QUESTION)
    widget.page.route("**/api/feedback", lambda route: route.abort())

    widget.button("Helpful").click()

    expect(widget.last).to_contain_text("Your feedback was not sent")
    expect(widget.button("Helpful")).to_have_attribute("aria-pressed", "false")
