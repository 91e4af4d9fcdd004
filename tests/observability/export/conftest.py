import dataclasses

import pytest

from chat.runtime import loop
from observability.export import sender
from tests.support.langfuse import PUBLIC_KEY, SECRET_KEY, Langfuse


@pytest.fixture
def langfuse(settings, monkeypatch, transactional_db):
    server = Langfuse()
    loop.wait(server.start())
    settings.LANGFUSE_BASE_URL = server.url
    settings.LANGFUSE_PUBLIC_KEY, settings.LANGFUSE_SECRET_KEY = PUBLIC_KEY, SECRET_KEY
    monkeypatch.setattr(sender, "LANES", [dataclasses.replace(lane) for lane in sender.LANES])
    yield server
    loop.wait(server.runner.cleanup())
