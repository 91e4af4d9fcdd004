"""Asking the real endpoint, and reading its stream."""

import json
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

import httpx


@dataclass
class Reply:
    response: httpx.Response

    @property
    def events(self):
        frames = [frame for frame in self.response.text.split("\n\n") if frame and not frame.startswith(":")]
        fields = [dict(line.split(": ", 1) for line in frame.split("\n")) for frame in frames]
        return [(field["event"], json.loads(field["data"])) for field in fields]

    @property
    def names(self):
        return [name for name, _ in self.events]

    def all(self, wanted):
        return [data for name, data in self.events if name == wanted]

    @property
    def done(self):
        assert self.names[-1:] == ["done"], self.response.text
        return self.events[-1][1]

    @property
    def text(self):
        (token,) = self.all("token")
        return token["text"]

    @property
    def agents(self):
        return [step["agent"] for step in self.all("agent_step")]

    @property
    def slugs(self):
        return [page["slug"] for pages in self.all("sources") for page in pages]

    @property
    def outcome(self):
        return self.done["outcome"]

    @property
    def cached(self):
        return self.done["cached"]

    @property
    def trace_id(self):
        return self.response.headers["X-Trace-Id"]

    @property
    def log(self):
        from chat.models import ChatLog  # Benchmarks use this module without setting Django up.

        return ChatLog.objects.get(pk=self.trace_id)

    @property
    def refusal(self):
        return self.response.status_code, self.response.json()["error"]


class Visitor:
    def __init__(self, server, address="127.0.0.1", **headers):
        transport = httpx.HTTPTransport(local_address=address, verify=False)
        self.http = httpx.Client(base_url=server, headers=headers, transport=transport, timeout=30)

    def ask(self, message, thread_id=None, headers=None, **fields):
        body = {"message": message, "thread_id": thread_id, **fields}
        return Reply(self.http.post("/api/chat", json=body, headers=headers))

    def post(self, content, content_type="application/json"):
        return Reply(self.http.post("/api/chat", content=content, headers={"Content-Type": content_type}))


def open_stream(server, message):
    """A bare connection that has asked, for tests that read as it streams or hang up."""
    address = urlsplit(server)
    connection = socket.create_connection((address.hostname, address.port), timeout=10)
    body = json.dumps({"message": message})
    head = f"POST /api/chat HTTP/1.1\r\nHost: {address.netloc}\r\nContent-Type: application/json"
    connection.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
    return connection
