import io
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from zlib import crc32

import pytest
from django.core.management import call_command

from chat.corpus.ingest.readers import opening
from chat.corpus.ingest.readers.entries import PAGE_FAULTS, Found, Options, omitted


class Folder:
    def __init__(self, path):
        self.path = path

    def write(self, files):
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def read(self, inner="", **options):
        """Each file's document, or why it has none, with no database."""
        found = {}
        for entry in opening.open_folder(self.path / inner, Options(**options), "http://own").entries():
            try:
                found[entry.location] = entry.read() if isinstance(entry, Found) else entry
            except PAGE_FAULTS as fault:
                found[entry.location] = omitted(entry.location, fault)
        return found

    def page(self, content, name="page.md"):
        return self.write({name: content}).read()[name]


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "blog")


@pytest.fixture
def askai(db):
    """Run a command, and return all that it printed."""

    def run(*arguments):
        printed = io.StringIO()
        call_command(*map(str, arguments), stdout=printed, stderr=printed)
        return printed.getvalue()

    return run


@pytest.fixture
def ingest(askai):
    return lambda *arguments: askai("ingest", "--no-wait", *arguments)


class Website(ThreadingHTTPServer):
    """Serves `pages`: a path's HTML, or its status, headers and body."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages, self.log = {}, []


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.pages.get(self.path, (404, {}, "Not found"))
        status, headers, body = page if isinstance(page, tuple) else (200, {}, page)
        body = body if isinstance(body, bytes) else body.encode()
        tag = f'"{crc32(body)}"'
        if status == 200 and self.headers.get("If-None-Match") == tag:
            status, body = 304, b""
        self.server.log.append((self.path, status))
        self.send_response(status)
        usual = {"Content-Type": "text/html; charset=utf-8", "ETag": tag, "Content-Length": len(body)}
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def _website():
    with Website() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


web = pytest.fixture(_website, name="web")
other_web = pytest.fixture(_website, name="other_web")
