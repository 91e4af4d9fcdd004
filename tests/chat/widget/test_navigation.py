import pytest
from playwright.sync_api import expect

from chat.models import ChatLog
from tests.support.chat import eventually
from tests.support.model_server import HANG

FEE, BREAD = "What is the expense ratio of an ETF?", "How do I bake sourdough?"
PHONE = {"width": 360, "height": 640}
INLINE = "style-src 'unsafe-inline'; script-src-elem 'unsafe-inline' *"
FILLER = f"<p>{'Words that wrap. ' * 900}</p>"
ARTICLE = f"<main>{FILLER}<h2 id='part-1'>Fees</h2>{FILLER}</main>"
ROUTER = """<script>
function render() {
  document.body.replaceChildren(document.createElement("h1"));
  document.body.firstChild.append(location.pathname);
}
document.addEventListener("click", (event) => {
  const link = event.composedPath().find((node) => node.href);
  if (!link) return;
  event.preventDefault();
  history.pushState({route: link.pathname}, "", link.href);
  render();
});
addEventListener("popstate", render);
</script>"""


def test_an_answer_under_way_is_asked_again_on_the_next_page_about_the_same_page(widget, hold, host):
    widget.page.goto(f"{host.origin}/sourdough/")
    widget.ask(FEE)
    hold(widget, BREAD)
    widget.box.fill("And how long")

    widget.turns.first.locator("a.citation").click()

    widget.page.wait_for_url("**/etf/#part-1")
    expect(widget.turns.nth(1).locator(".answer")).to_be_visible()
    expect(widget.questions).to_have_text([FEE, BREAD])
    expect(widget.turns.locator(".notice")).to_have_count(0)
    expect(widget.box).to_have_value("And how long")
    assert ChatLog.objects.get(question=BREAD, status="completed").page_url == f"{host.origin}/sourdough/"


def test_an_answer_is_asked_again_only_three_times(widget, models):
    models.script(writer=[HANG] * 4)
    widget.send(BREAD)
    for asked in range(1, 5):
        expect(widget.last).to_contain_text("Preparing the answer")
        eventually(lambda asked=asked: len(models.prompts("writer")) == asked, seconds=30)
        widget.page.reload()

    expect(widget.last).to_contain_text("You left the page before the answer was ready")
    expect(widget.button("Try again")).to_be_visible()


def test_a_stopped_turn_and_a_sent_question_do_not_come_back_on_the_next_page(widget, hold):
    hold(widget, BREAD)
    widget.button("Stop").click()

    widget.page.reload()

    expect(widget.last).to_contain_text("Stopped.")
    expect(widget.box).to_have_value("")


@pytest.mark.parametrize(("layout", "fits"), [("max-width: 760px", True), ("width: 1100px", False)])
def test_cited_text_is_not_covered(visit, layout, fits):
    style = f"<style>main {{ {layout}; margin: auto }}</style>"
    widget = visit(head=style, body=ARTICLE, allow=INLINE, viewport={"width": 1280, "height": 720})
    heading = widget.page.locator("#part-1")
    place = heading.bounding_box()["x"]

    widget.ask(FEE).locator("a.citation").click()

    widget.page.wait_for_url("**/etf/#part-1")
    expect(heading).to_be_in_viewport()
    expect(widget.panel).to_be_visible(visible=fits)
    if fits:
        text = heading.bounding_box()
        assert text["x"] + text["width"] <= widget.panel.bounding_box()["x"]
        widget.button("Close").click()
    assert heading.bounding_box()["x"] == place
    expect(heading).to_be_in_viewport()


def test_on_a_phone_back_closes_the_panel_and_returns_from_a_citation_to_the_answer(visit, host):
    widget = visit(url=f"{host.origin}/before/", viewport=PHONE)
    page = widget.page
    page.goto(f"{host.origin}/docker/")
    widget.button("Ask AI").click()
    widget.ask(FEE).locator("a.citation").click()
    page.wait_for_url("**/etf/#part-1")
    expect(widget.panel).to_be_hidden()

    page.evaluate("history.back()")
    expect(widget.last.locator(".answer")).to_be_visible()
    page.evaluate("history.back()")
    expect(widget.panel).to_be_hidden()
    assert page.evaluate("location.pathname") == "/docker/"

    widget.button("Ask AI").click()
    widget.button("Close").click()
    page.wait_for_function("() => !history.state")
    page.evaluate("history.back()")
    page.wait_for_url("**/before/")


def test_under_a_single_page_router_an_answer_and_a_draft_carry_on(visit, hold):
    widget = visit(head=ROUTER, allow=INLINE)
    widget.ask(FEE)
    release = hold(widget, BREAD)
    widget.box.fill("And how long")

    widget.turns.first.locator("a.citation").click()
    expect(widget.page.locator("h1")).to_have_text("/etf/")
    release()

    expect(widget.turns.nth(1).locator(".answer")).to_be_in_viewport()
    expect(widget.box).to_have_value("And how long")
    assert ChatLog.objects.count() == 2


def test_on_a_phone_a_single_page_router_keeps_its_state_and_back_still_closes(visit):
    widget = visit(head=ROUTER, allow=INLINE, viewport=PHONE)
    widget.ask(FEE).locator("a.citation").click()
    expect(widget.panel).to_be_hidden()
    widget.button("Ask AI").click()
    assert widget.page.evaluate("history.state.route") == "/etf/"

    widget.page.evaluate("history.back()")

    expect(widget.panel).to_be_hidden()
    expect(widget.page.locator("h1")).to_have_text("/etf/")
