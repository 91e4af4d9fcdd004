import json
import time

from playwright.sync_api import expect

MARKUP = '<img src="/x" onerror="document.title=1"> <a href="javascript:document.title=1">click</a>'
ACTIVE = "img, script, iframe, style, form, input, [onerror], [onclick], [style], a:not([href^='http'])"


def restore(widget, server, saved):
    widget.page.evaluate("([key, value]) => localStorage.setItem(key, value)", [f"askai:{server}/", saved])
    widget.page.reload()


def test_markup_in_a_question_a_page_and_its_quote_stays_text(visit, site, settings, server):
    settings.ASKAI_MODEL = ""
    site.write(
        "zebra", f"Zebra {MARKUP}", f"A zebra has stripes {MARKUP} ![z](/z.png) [z](javascript:void(0))."
    )
    widget = visit(url=server)

    turn = widget.ask("zebra stripes")

    expect(turn.locator(".answer")).to_contain_text("A zebra has stripes")
    expect(turn.locator(".sources")).to_contain_text(MARKUP)
    expect(widget.ask(MARKUP).locator(".question")).to_have_text(MARKUP)
    expect(widget.turns.locator(ACTIVE)).to_have_count(0)


def test_tampered_history_is_rebuilt_from_the_allow_list(widget, server):
    page = {"title": MARKUP, "url": "javascript:document.title=1"}
    html = (
        f'<p onclick="x" style="top:0">kept {MARKUP}</p><script>document.title=1</script><iframe src="/x">'
        '</iframe><a href="data:text/html,x">[1]</a><form><input></form><style>*{}</style>' + "<b>" * 20_000
    )
    turn = {
        "question": MARKUP,
        "text": "x",
        "html": html,
        "sources": [page],
        "related": [page, 7],
        "steps": 1,
    }
    restore(widget, server, json.dumps({"turns": [turn, None], "savedAt": time.time() * 1000}))

    expect(widget.turns.first.locator(".answer p")).to_have_text("kept click")
    expect(widget.turns.locator(ACTIVE)).to_have_count(0)


def test_unreadable_or_old_history_gives_a_new_thread(widget, server):
    for saved in ("{", json.dumps({"id": "old", "turns": [{"question": "Old?"}], "savedAt": 1})):
        restore(widget, server, saved)

        expect(widget.page.get_by_text("What would you like to know?")).to_be_visible()
