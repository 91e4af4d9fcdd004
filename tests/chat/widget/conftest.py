"""A real Chromium, on a host site of its own origin, in front of the real server."""

import shutil
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.db import connections
from playwright.sync_api import expect, sync_playwright

from tests.support.chat import PAGES, SITE, Site


class HostPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Security-Policy", self.server.policy)
        self.end_headers()
        self.wfile.write(self.server.html.encode())

    def log_message(self, *args):
        pass


class Widget:
    def __init__(self, page):
        self.page = page
        self.box = page.locator(".composer textarea")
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


@pytest.fixture(scope="package")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("the widget's tests need Chromium on PATH")
    expect.set_options(timeout=15_000)
    # Playwright's event loop stays current on this thread, so Django takes the tests for async code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=path)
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

    def visit(*, url=host.origin, root='lang="en"', head="", tag="", allow="", **device):
        host.policy = (
            f"default-src 'none'; script-src {server}; connect-src {server};"
            f" require-trusted-types-for 'script'; trusted-types 'none'; {allow}"
        )
        host.html = (
            f'<!doctype html><html {root}><meta name="viewport" content="width=device-width">{head}'
            f'<script src="{server}/widget.js" {tag}></script><body><h1>A blog</h1>'
        )
        context = browser.new_context(reduced_motion="reduce", **device)
        contexts.append(context)
        context.on("weberror", lambda error: faults.append(error.error))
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
def widget(visit):
    return visit()
