import time

from playwright.sync_api import expect

from chat.models import ChatLog

ETF, BREAD, DOCKER = "What is an ETF?", "How do I bake sourdough?", "How do I install Docker?"


def test_questions_in_two_tabs_at_once_are_both_kept_in_one_thread(widget, hold):
    other = widget.another_tab()
    release = hold(widget, ETF)
    other.ask(BREAD)

    release()

    expect(other.questions).to_have_text([BREAD, ETF])
    widget.page.reload()
    expect(widget.questions).to_have_text([BREAD, ETF])
    assert ChatLog.objects.values("thread").distinct().count() == 1


def test_a_turn_that_another_tab_wrote_over_is_put_back(widget, server):
    widget.ask(ETF)
    other, key = widget.another_tab(), f"askai:{server}/"
    stale = other.page.evaluate("(key) => localStorage[key]", key)
    widget.ask(BREAD)
    other.page.goto(f"{other.page.url}?again")
    expect(other.questions).to_have_text([ETF, BREAD])

    other.page.evaluate("([key, stale]) => localStorage[key] = stale", [key, stale])

    other.page.wait_for_function("([key, text]) => localStorage[key].includes(text)", arg=[key, BREAD])


def test_a_new_thread_stays_when_another_tab_finishes_its_answer(widget, hold):
    widget.ask(ETF)
    other = widget.another_tab()
    release = hold(widget, BREAD)

    other.button("New thread").click()
    expect(widget.questions).to_have_text([BREAD])
    release()

    expect(widget.last.locator(".answer")).to_be_visible()
    expect(widget.last).to_contain_text("A new thread was started in another tab")
    other.page.reload()
    other.ask(DOCKER)
    expect(other.questions).to_have_text([DOCKER])
    assert ChatLog.objects.get(question=DOCKER).input_turns == []


def test_what_the_first_release_stored_opens_and_continues(widget, visitor, server):
    first = visitor.ask(ETF)
    blank = {"steps": [], "text": "", "html": "", "sources": [], "related": [], "cached": False}
    blank |= {"traceId": "", "error": {"code": "", "detail": "", "retryAt": 0}, "rating": "", "note": ""}
    answered = {"question": ETF, "traceId": first.trace_id, "rating": "down", **first.all("token")[0]}
    stopped = [{"question": f"Question {n}", "error": {"code": "stopped"}} for n in range(11)]
    thread = {
        "id": first.done["thread_id"],
        "turns": [blank | turn for turn in (answered, *stopped)],
        "quota": {"remaining": 49, "day": time.strftime("%Y-%m-%d", time.gmtime())},
        "savedAt": time.time() * 1000,
    }
    widget.page.evaluate(
        """([key, thread]) => {
            localStorage[key] = JSON.stringify(thread);
            sessionStorage[`${key}:open`] = true;
        }""",
        [f"askai:{server}/", thread],
    )
    widget.page.reload()
    expect(widget.button("Not helpful")).to_have_attribute("aria-pressed", "true")
    expect(widget.page.get_by_text("49 questions left today")).to_be_visible()

    widget.send(BREAD)

    expect(widget.last.locator(".answer")).to_be_visible()
    expect(widget.questions).to_have_text([*(turn["question"] for turn in thread["turns"]), BREAD])
    assert ChatLog.objects.get(question=BREAD).input_turns == [first.trace_id]


def test_the_widget_works_where_storage_is_blocked(visit):
    blocked = """<script>for (const name of ["localStorage", "sessionStorage"])
        Object.defineProperty(window, name, {get() { throw new DOMException("Blocked", "SecurityError") }})
    </script>"""
    widget = visit(head=blocked, allow="script-src-elem 'unsafe-inline' *")

    widget.ask(ETF)
    widget.page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")  # By Back.
    widget.ask(BREAD)
    widget.button("Helpful").last.click()

    expect(widget.last).to_contain_text("Your rating was sent")
    expect(widget.questions).to_have_text([ETF, BREAD])
    assert ChatLog.objects.values("thread").distinct().count() == 1
    widget.page.reload()
    widget.button("Ask AI").click()
    expect(widget.page.get_by_text("What would you like to know?")).to_be_visible()
