import socket
import time

import httpx
import pytest

from askai import asgi
from askai.web import protocol


def connect(server):
    url = httpx.URL(server)
    return socket.create_connection((url.host, url.port), timeout=20)


def test_django_is_served(server):
    assert "csrfmiddlewaretoken" in httpx.get(f"{server}/admin/login/").text
    assert httpx.get(f"{server}/static/admin/css/base.css").status_code == 200


@pytest.mark.parametrize("body", [b"x" * 5_000_000, [b"x" * 50_000] * 100], ids=["sized", "chunked"])
@pytest.mark.parametrize("path", ["/api/chat", "/admin/login/"])
def test_an_oversized_body_is_refused(server, path, body):
    response = httpx.post(server + path, content=body)
    assert (response.status_code, response.json()["error"]) == (413, "too_large")


def test_an_oversized_body_is_refused_before_it_is_sent(server):
    with connect(server) as client:
        client.sendall(b"POST /api/chat HTTP/1.1\r\nContent-Length: 65537\r\nExpect: 100-continue\r\n\r\n")
        response = client.makefile("rb").read()
    assert response.startswith(b"HTTP/1.1 413")
    assert b"100 Continue" not in response


def test_an_oversized_header_is_refused_with_its_cause(server):
    response = httpx.get(f"{server}/", headers={"Cookie": "x" * 70_000})
    assert (response.status_code, response.json()["error"]) == (431, "too_large")


def test_a_client_that_never_finishes_its_request_is_dropped(server, monkeypatch):
    monkeypatch.setattr(protocol, "PATIENCE_SECONDS", 0.2)
    with connect(server) as client, pytest.raises(ConnectionError):  # noqa: PT012
        client.sendall(b"POST /api/chat HTTP/1.1\r\nHost: ")
        while True:
            client.sendall(b"x")
            time.sleep(0.05)


def test_a_websocket_handshake_is_an_ordinary_request(server):
    headers = {"Connection": "Upgrade", "Upgrade": "websocket"}
    assert httpx.get(f"{server}/admin/login/", headers=headers).status_code == 200


def test_pipelined_requests_are_answered_in_turn(server):
    request = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n"
    with connect(server) as client:
        client.sendall(request + b"\r\n" + request + b"Connection: close\r\n\r\n")
        assert client.makefile("rb").read().count(b"200 OK") == 2


def test_a_stream_that_fails_is_cut_short_and_the_server_goes_on(server, monkeypatch, caplog):
    async def broken(scope, receive, send):
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body", "body": b"half", "more_body": True})
        raise RuntimeError("the other half")

    monkeypatch.setitem(asgi.ROUTES, "/broken", broken)
    with pytest.raises(httpx.RemoteProtocolError):
        httpx.get(f"{server}/broken")
    assert "the other half" in caplog.text
    assert httpx.get(f"{server}/healthz").status_code == 200


def test_a_client_that_asks_for_more_without_reading_is_not_served_again(server, monkeypatch):
    async def large(scope, receive, send):
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body", "body": b"x" * 1_000_000})

    monkeypatch.setitem(asgi.ROUTES, "/large", large)
    with connect(server) as client:
        client.sendall(b"GET /large HTTP/1.1\r\nHost: localhost\r\n\r\n" * 50)
        assert client.makefile("rb").read().count(b"200 OK") == 1
    with httpx.Client() as reader:
        assert [len(reader.get(f"{server}/large").content) for _ in range(3)] == [1_000_000] * 3


def test_small_writes_are_not_held_back(server, daphne):
    with httpx.Client() as client:
        client.get(f"{server}/healthz")
        assert {channel.transport.getTcpNoDelay() for channel in daphne[0].channels} == {True}
