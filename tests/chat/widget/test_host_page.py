import pytest
from playwright.sync_api import expect

HOSTILE_CSS = """<style>
html { font-size: 3px; direction: rtl; --surface: red }
body { transform: scale(0.5); overflow: hidden; height: 10px }
* { color: red !important; font: 50px/4 serif !important; letter-spacing: 9px !important }
:not(:defined), div, button, dialog { display: none !important; visibility: hidden !important }
</style>"""
WHITE, DARK = "rgb(255, 255, 255)", "rgb(23, 24, 28)"


def test_the_hosts_css_changes_nothing(visit):
    plain = visit().page.get_by_role("dialog")
    styled = visit(head=HOSTILE_CSS, allow="style-src 'unsafe-inline'").page.get_by_role("dialog")

    assert styled.bounding_box() == plain.bounding_box()
    assert styled.inner_text() == plain.inner_text()
    for name in ("color", "font", "letter-spacing", "direction", "background-color"):
        read = f"panel => getComputedStyle(panel)['{name}']"
        assert styled.evaluate(read) == plain.evaluate(read)


def test_the_theme_follows_the_system_and_then_the_pages_own_switch(visit, browser):
    if browser.browser_type.name == "firefox":
        pytest.skip("WebDriver BiDi cannot set the system's theme in Firefox ESR")
    page = visit(color_scheme="dark").page
    expect(page.get_by_role("dialog")).to_have_css("background-color", DARK)

    page.evaluate("document.documentElement.dataset.theme = 'light'")

    expect(page.get_by_role("dialog")).to_have_css("background-color", WHITE)


def test_on_a_chinese_page_and_a_phone_it_fills_the_screen_in_chinese(visit):
    widget = visit(
        root='lang="zh-TW"', viewport={"width": 360, "height": 640}, is_mobile=True, has_touch=True
    )
    panel = widget.page.get_by_role("dialog", name="問 AI")

    turn = widget.ask("正2 是什麼？")

    assert panel.bounding_box() == {"x": 0, "y": 0, "width": 360, "height": 640}
    expect(panel).to_contain_text("今天還可以問 49 題")
    turn.locator("a.citation").click()
    expect(panel).to_be_hidden()


def test_it_works_by_keyboard_without_setting_off_the_pages_shortcuts(widget):
    page = widget.page
    page.evaluate(
        "document.addEventListener('keydown', (event) => event.key === '/' && event.preventDefault())"
    )

    for key in ("a", "/", "Shift+Enter", "b"):
        page.keyboard.press(key)
    expect(widget.box).to_have_value("a/\nb")

    page.keyboard.press("Escape")
    expect(widget.button("Ask AI")).to_be_focused()
    page.keyboard.press("Enter")
    expect(widget.box).to_be_focused()

    page.reload()
    widget.box.press("Escape")
    expect(widget.button("Ask AI")).to_be_focused()


def test_shortcuts_that_listen_in_the_capture_phase_get_no_text(visit):
    # One that is on the window before the widget is cannot be kept from listening, only told of the typing.
    early = """<script>
    const shortcut = (event) => { event.preventDefault(); document.title += event.key };
    document.addEventListener("keydown", shortcut, true);
    addEventListener("keydown", (event) => event.target.isContentEditable || shortcut(event), true);
    </script>"""
    widget = visit(head=early, allow="script-src-elem 'unsafe-inline' *")
    widget.page.evaluate("for (const type of ['keypress', 'keyup']) addEventListener(type, shortcut, true)")

    widget.page.keyboard.type("t/s")

    expect(widget.box).to_have_value("t/s")
    assert widget.page.title() == ""
    widget.page.locator("h1").click()
    widget.page.keyboard.press("t")
    assert "t" in widget.page.title()


def test_keys_that_belong_to_an_input_method_neither_send_nor_close(widget):
    widget.box.fill("正2")
    chromium, safari = {"isComposing": True}, {"isComposing": False, "keyCode": 229}

    for marks in (chromium, safari):
        for key in ("Enter", "Escape"):
            widget.box.dispatch_event("keydown", {"key": key, **marks})

    expect(widget.box).to_be_visible()
    expect(widget.turns).to_have_count(0)
    widget.box.dispatch_event("keydown", {"key": "Enter", "keyCode": 13})
    expect(widget.turns).to_have_count(1)


def test_it_outlives_a_router_that_replaces_the_body_and_opens_from_the_pages_own_button(widget):
    widget.button("Close").click()
    widget.page.evaluate("""() => {
        document.body = document.createElement("body");
        document.body.appendChild(document.createElement("button")).dataset.askaiOpen = "";
    }""")

    widget.page.locator("[data-askai-open]").click()

    expect(widget.box).to_be_focused()
    widget.page.evaluate("document.body.className = 'dark'")
    expect(widget.panel).to_have_css("background-color", DARK)
