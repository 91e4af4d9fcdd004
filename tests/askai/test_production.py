import io
import logging
import re

import httpx
import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command

from askai import addresses, health, home
from askai.logs import TracedFormatter
from chat.runtime.tracing import trace_id
from tests.support.installation import Installation


def test_an_https_address_passes_the_deployment_checks(tmp_path):
    askai = Installation(tmp_path, ASKAI_PUBLIC_URL="https://ask.example.com")
    assert "no issues" in askai.run("check", "--deploy", "--fail-level", "WARNING").stdout


@pytest.mark.parametrize("url", ["ask.example.com", "https://example.com/ask", "https://example.com:port"])
def test_a_public_url_that_is_no_origin_is_named(monkeypatch, url):
    monkeypatch.setenv("ASKAI_PUBLIC_URL", url)
    with pytest.raises(ImproperlyConfigured, match="ASKAI_PUBLIC_URL"):
        addresses.allowed_hosts()


def test_any_host_is_allowed_only_on_every_interface_with_no_public_url(monkeypatch):
    assert "*" not in addresses.allowed_hosts()
    monkeypatch.setattr(home, "bound_url", lambda: "http://0.0.0.0:80")
    assert (addresses.public_url(), addresses.allowed_hosts()) == ("http://127.0.0.1:80", ["*"])
    monkeypatch.setenv("ASKAI_PUBLIC_URL", "https://ask.example.com")
    assert addresses.allowed_hosts() == [*addresses.LOOPBACK, "ask.example.com"]


def test_health_waits_for_the_first_sync(server):
    with health.indexing():
        assert httpx.get(f"{server}/healthz").status_code == 503
    assert httpx.get(f"{server}/healthz", headers={"Host": "10.0.0.5"}).status_code == 200


def test_a_log_line_carries_the_trace_id():
    token = trace_id.set("abc123")
    line = TracedFormatter().format(logging.makeLogRecord({"msg": "It failed"}))
    trace_id.reset(token)
    assert line.endswith("trace=abc123 It failed")


def test_the_api_docs_cover_chat_and_load_nothing_from_elsewhere(server):
    page = httpx.get(f"{server}/api/docs").text
    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert assets
    assert [httpx.head(server + asset).status_code for asset in assets] == [200] * len(assets)
    assert "/api/chat" in httpx.get(f"{server}/api/openapi.json").json()["paths"]


def test_doctor_shows_the_real_error_and_goes_on(configure, with_model):
    with_model.embedding_status = 401
    with pytest.raises(CommandError, match="Embedding model"):
        call_command("doctor", stdout=(output := io.StringIO()))
    assert re.search(r"FAILED +Embedding model .*401", output.getvalue())
    assert re.search(r"ok +Chat models +scripted: replied", output.getvalue())
