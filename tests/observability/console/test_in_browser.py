"""What only a browser shows: the layout on a phone, and the console's script."""

import shutil

import pytest
from django.db import connections
from playwright.sync_api import expect, sync_playwright

from observability import investigations
from tests.observability.console.pages import crawl, url_of

HIDDEN_SIDEWAYS = """[document.documentElement, ...document.querySelectorAll(".results")]
    .some((box) => box.scrollWidth > box.clientWidth)"""


@pytest.fixture
def phone(server, admin_client, monkeypatch):
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright's event loop is current on this thread.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        context = browser.new_context(base_url=server, viewport={"width": 360, "height": 740})
        context.add_cookies(
            [{"name": "session", "value": admin_client.cookies["session"].value, "url": server}]
        )
        yield context.new_page()
        connections.close_all()


@pytest.fixture
def pages(records, admin_client):
    """One path to each view. Django's client cannot run once the browser has started."""
    return {
        response.resolver_match.url_name: path
        for path, response in crawl(admin_client).items()
        if response["Content-Type"].startswith("text/html")
    }


def test_no_page_is_wider_than_a_phone(pages, phone):
    too_wide = []

    for path in (*pages.values(), "/admin/chat/playground/?q=What+is+an+ETF&explain=docker"):
        phone.goto(path)
        phone.evaluate("document.querySelectorAll('details').forEach((folded) => folded.open = true)")
        too_wide += [path] if phone.evaluate(HIDDEN_SIDEWAYS) else []

    assert "chat_ragsettings_change" in pages
    assert too_wide == []


def test_the_top_diagnose_button_sends_the_form_and_its_result_needs_no_reload(retried, phone):
    phone.goto(url_of(retried))
    phone.get_by_label("Words it should have said").fill("listed in Reykjavik")
    phone.locator(".heading").get_by_role("button", name="Diagnose").click()
    expect(phone.locator("#diagnosis .pending")).to_be_visible(timeout=30_000)

    investigations.run_pending()

    expect(phone.locator("#diagnosed")).to_have_text("Diagnosed: content_gap", timeout=30_000)
    expect(phone.locator("#diagnosis .entry")).to_contain_text("listed in Reykjavik")
