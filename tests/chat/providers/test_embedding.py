import asyncio
import socket
import threading

import pytest

from chat.providers import embedding, local
from chat.providers.errors import ProviderError
from chat.runtime import loop, seniority


def test_a_question_is_embedded_once_for_each_model(models, settings):
    for settings.ASKAI_EMBEDDING_MODEL in ["scripted", "scripted", "intfloat/e5-small-v2"]:
        loop.wait(embedding.embed_question("tea"))
    assert models.embedded == ["tea", "query: tea"]


def test_only_the_first_question_waits_for_a_server_that_hangs(settings, monkeypatch):
    monkeypatch.setattr(embedding, "QUESTION_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.ASKAI_EMBEDDING_BASE_URL = f"http://127.0.0.1:{silent.getsockname()[1]}"
        for question in ["tea", "rice", "bread"]:
            with pytest.raises(ProviderError, match="no reply within"):
                loop.wait(embedding.embed_question(question))
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()


def test_turns_go_on_without_a_model_that_is_still_downloading(monkeypatch):
    downloaded = threading.Event()
    monkeypatch.setattr(local, "load", lambda name, lanes: downloaded.wait() and "encoder")
    monkeypatch.setattr(local, "LOAD_WAIT_SECONDS", 0)
    model = local.LocalModel("slow")
    with pytest.raises(ProviderError, match="still being downloaded"):
        loop.wait(model.run(str.upper))
    downloaded.set()
    loop.wait(model.loaded())
    assert loop.wait(model.run(str.upper)) == "ENCODER"


@pytest.fixture
def busy(monkeypatch):
    """A model with one lane, and a job that keeps it until the event is set."""
    monkeypatch.setattr(local, "load", lambda name, lanes: "encoder")
    monkeypatch.setattr(local, "LANES", 1)
    model, started, finish = local.LocalModel("busy"), threading.Event(), threading.Event()
    loop.wait(model.loaded())
    first = threading.Thread(target=asyncio.run, args=[model.run(lambda _: started.set() or finish.wait())])
    first.start()
    started.wait()
    yield model, finish
    finish.set()
    first.join()


def test_a_burst_is_queued_and_lets_another_visitor_by(busy):
    (model, finish), served = busy, []

    async def ask(name, behind):
        seniority.arrive(behind)
        await model.run(lambda _: served.append(name))

    async def burst():
        jobs = asyncio.gather(*(ask(n, behind=n) for n in range(1, 21)), ask("other", behind=0))
        await asyncio.sleep(0)
        finish.set()
        await jobs

    loop.wait(burst())
    assert served == ["other", *range(1, 21)]


def test_a_job_that_waits_past_its_deadline_is_dropped(busy, monkeypatch):
    (model, finish), served = busy, []
    monkeypatch.setattr(local, "QUEUE_SECONDS", 0)
    with pytest.raises(ProviderError, match="was busy"):
        loop.wait(model.run(served.append))
    monkeypatch.undo()
    finish.set()

    assert (loop.wait(model.run(str.upper)), served) == ("ENCODER", [])
