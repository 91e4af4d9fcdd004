import socket
import time

import httpx
import pytest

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


def test_a_client_that_never_finishes_its_request_is_dropped(server, monkeypatch):
    monkeypatch.setattr(protocol.Channel, "timeOut", 0.2)
    with connect(server) as client, pytest.raises(ConnectionError):  # noqa: PT012
        client.sendall(b"POST /api/chat HTTP/1.1\r\nHost: ")
        while True:
            client.sendall(b"x")
            time.sleep(0.05)


def test_a_websocket_handshake_is_an_ordinary_request(server):
    headers = {"Connection": "Upgrade", "Upgrade": "websocket"}
    assert httpx.get(f"{server}/admin/login/", headers=headers).status_code == 200
