import asyncio
import socket
import threading

import pytest

from chat.providers import embedding, local
from chat.providers.errors import ProviderError
from chat.runtime import loop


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
    monkeypatch.setattr(local, "load", lambda name: downloaded.wait() and "encoder")
    monkeypatch.setattr(local, "LOAD_WAIT_SECONDS", 0)
    model = local.LocalModel("slow", max_jobs=1)
    with pytest.raises(ProviderError, match="still being downloaded"):
        loop.wait(model.run(str.upper))
    downloaded.set()
    loop.wait(model.loaded())
    assert loop.wait(model.run(str.upper)) == "ENCODER"


def test_a_burst_is_shed_rather_than_queued(monkeypatch):
    monkeypatch.setattr(local, "load", lambda name: "encoder")
    model, finish = local.LocalModel("busy", max_jobs=2), threading.Event()

    async def burst():
        await model.loaded()
        jobs = asyncio.gather(*(model.run(lambda _: finish.wait()) for _ in range(3)), return_exceptions=True)
        await asyncio.sleep(0)
        finish.set()
        return await jobs

    *done, shed = loop.wait(burst())
    assert done == [True, True]
    assert "skipped" in str(shed)
