"""`askai serve` as real processes. A start costs seconds, so each test follows one owner a long way."""

import asyncio
import re
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
from django.core.management import CommandError, call_command

from tests.support.installation import Installation, until

QUESTION = {"message": "What is a leveraged ETF?"}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("serve") / "home") as askai:
        askai.run("config", "reranker_enabled=false", "semantic_cache_enabled=false")
    return askai.home


@pytest.fixture
def askai(home, models):
    variables = {"ASKAI_MODEL": "scripted", "ASKAI_MODEL_BASE_URL": models.url}
    variables |= {"ASKAI_EMBEDDING_MODEL": "scripted", "ASKAI_EMBEDDING_BASE_URL": models.url}
    with Installation(home, **variables) as askai:
        askai.log.unlink(missing_ok=True)
        yield askai


def ask(askai):
    return httpx.post(f"{askai.url}/api/chat", json=QUESTION, timeout=60).text


def test_serve_answers_replaces_a_dead_child_and_takes_everything_with_it_when_killed(
    askai, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    serve = askai.serve()
    assert f"{askai.url}/pages/sample-blog/" in ask(askai)
    assert len(re.findall("password: ", askai.output())) == 1

    askai.processes("askai web")[0].kill()
    until(askai.healthy)
    assert "event: done" in ask(askai)
    until(lambda: askai.sql("SELECT count(*) FROM vectors")[0][0])

    askai.sql("UPDATE chat_logs SET status = 'running', deadline = now()")
    until(lambda: askai.sql("SELECT 1 FROM chat_logs WHERE status = 'interrupted'"))  # Beat and a worker run.

    serve.kill()
    until(lambda: not askai.processes())
    assert not list(tmp_path.iterdir())


def test_a_second_server_leaves_the_first_one_its_address(askai):
    askai.serve()

    second = askai.run("serve", "--port", "0", check=False)
    assert second.returncode
    assert f"already serving the data folder {askai.home}, at {askai.url}." in second.stderr

    web = psutil.Process(askai.start("web", "--port", "0").pid)
    (listening,) = until(lambda: [c for c in web.net_connections() if c.status == psutil.CONN_LISTEN])
    answer = httpx.post(f"http://127.0.0.1:{listening.laddr.port}/api/chat", json=QUESTION, timeout=60).text
    assert f"{askai.url}/pages/sample-blog/" in answer
    assert (askai.home / "address").read_text() == askai.url


def test_sigterm_lets_an_open_stream_finish_and_leaves_no_process(askai, models):
    released = threading.Event()

    async def slow_draft():
        await asyncio.to_thread(released.wait, 60)
        return "It resets every day. [1]"

    models.script(writer=[slow_draft])
    serve = askai.serve()
    with ThreadPoolExecutor() as threads:
        stream = threads.submit(ask, askai)
        until(lambda: "writer" in models.stages())
        serve.send_signal(signal.SIGTERM)
        until(lambda: not askai.healthy())
        released.set()
    assert '"outcome":"answered"' in stream.result()
    assert serve.wait(60) == 0
    assert not askai.processes()


def test_a_backup_restores_to_a_new_folder_with_its_secret_key(askai, tmp_path):
    file = tmp_path / "backup.tar"
    askai.run("backup", file)
    assert file.stat().st_mode & 0o777 == 0o600
    assert "--replace" in askai.run("restore", file, check=False).stderr

    with Installation(tmp_path / "new") as new:
        new.run("restore", file)
        assert re.search(r"semantic_cache_enabled\W+false", new.run("config").stdout, re.IGNORECASE)
        assert (new.home / "secret_key").read_text() == (askai.home / "secret_key").read_text().strip()


def test_a_busy_port_suggests_another():
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(CommandError, match="--port"):
        call_command("serve", port=busy.getsockname()[1])
