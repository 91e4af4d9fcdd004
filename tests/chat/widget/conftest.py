"""Real browsers, on a host site of its own origin, in front of the real server."""

import asyncio
import shutil
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.db import connections
from playwright.sync_api import expect, sync_playwright

from chat.runtime import loop
from tests.support.chat import PAGES, SITE, Site, eventually
from tests.support.model_server import ENGLISH_DRAFT

PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
LAUNCH = {
    "chromium": {},
    # This channel drives an ordinary Firefox over WebDriver BiDi, where the default needs a patched build.
    "firefox": {
        "channel": "moz-firefox",
        "firefox_user_prefs": {
            "ui.prefersReducedMotion": 1,
            "network.dns.disabled": True,  # The tests name no host, and Firefox is not to call home.
            "browser.sessionhistory.max_total_viewers": 0,  # Playwright loses a page that Back restores.
            "dom.ipc.processPrelaunch.enabled": False,  # Spare processes only cost the tests time.
            "browser.chrome.site_icons": False,  # Asking for one would break the page's policy.
        },
    },
}


class HostPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Security-Policy", self.server.policy)
        self.end_headers()
        self.wfile.write(self.server.html.encode())

    def log_message(self, *args):
        pass


class Widget:
    def __init__(self, page):
        self.page = page
        self.box = page.locator(".composer textarea")
        self.panel = page.get_by_role("dialog")
        self.questions = page.locator(".question")
        self.turns = page.locator(".turn")
        self.last = self.turns.last

    def send(self, question):
        self.box.fill(question)
        self.box.press("Enter")

    def ask(self, question):
        self.send(question)
        expect(self.last.locator(".answer, .notice").first).to_be_visible()
        return self.last

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def another_tab(self):
        page = self.page.context.new_page()
        page.goto(self.page.url)
        page.locator(".launcher").click()
        return Widget(page)


@pytest.fixture(scope="package", params=PROGRAMS)
def browser(request):
    name = request.param
    if not (path := next(filter(None, map(shutil.which, PROGRAMS[name])), None)):
        pytest.skip(f"{name} is not on PATH")
    expect.set_options(timeout=30_000)
    # Playwright's event loop stays current on this thread, so Django takes the tests for async code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright[name].launch(executable_path=path, **LAUNCH[name])
        connections.close_all()


@pytest.fixture(scope="package")
def host():
    with ThreadingHTTPServer(("127.0.0.1", 0), HostPage) as host:
        host.origin = f"http://127.0.0.1:{host.server_port}"
        threading.Thread(target=host.serve_forever, args=[0.01], daemon=True).start()
        yield host
        host.shutdown()


@pytest.fixture
def site(configure, host):
    """The usual pages, published at the host's origin, which is all that allows it to embed the widget."""
    site = Site()
    documents = [site.document(slug, *page) for slug, page in PAGES.items()]
    site.store(*(replace(page, url=page.url.replace(SITE, host.origin)) for page in documents))
    return site


@pytest.fixture
def visit(browser, server, host, site, with_model):
    """Opens the widget under the strictest policy. Errors and requests to other sites fail the test."""
    contexts, faults = [], []

    def visit(*, url=host.origin, root='lang="en"', head="", body="", tag="", allow="", **device):
        host.policy = (
            f"default-src 'none'; script-src {server}; connect-src {server};"
            f" require-trusted-types-for 'script'; trusted-types 'none'; {allow}"
        )
        host.html = (
            f'<!doctype html><html {root}><meta name="viewport" content="width=device-width">{head}'
            f'<script src="{server}/widget.js" {tag}></script><body><h1>A blog</h1>{body}'
        )
        context = browser.new_context(reduced_motion="reduce", **device)
        contexts.append(context)
        # Firefox reports a request that failed as an error, even though the widget has caught it.
        context.on("weberror", lambda e: "Same Origin Policy" in e.error.message or faults.append(e.error))
        context.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        context.on("request", lambda r: r.url.startswith((server, host.origin)) or faults.append(r.url))
        page = context.new_page()
        page.goto(url)
        if url == host.origin:
            page.locator(".launcher").click()
        return Widget(page)

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def hold(models):
    """`hold(widget, question)` asks, and returns a function. The Writer waits until that is called."""

    def hold(widget, question):
        asked, released = threading.Event(), asyncio.Event()

        async def reply():
            asked.set()
            await released.wait()
            return ENGLISH_DRAFT

        models.script(writer=[reply])
        widget.send(question)
        expect(widget.last).to_contain_text("Preparing the answer")
        eventually(asked.is_set, seconds=30)
        return lambda: loop.wait(_set(released))

    return hold


async def _set(event):
    event.set()


@pytest.fixture
def widget(visit):
    return visit()
