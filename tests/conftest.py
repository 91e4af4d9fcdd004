import pytest

from chat.providers import chat, embedding
from chat.runtime import db, loop
from tests.support.model_server import ModelServer

pytest_plugins = ["tests.support.chat", "tests.support.database", "tests.support.web"]


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup):
    yield
    loop.wait(db.close())


@pytest.fixture(scope="session")
def _model_server():
    server = ModelServer()
    loop.wait(server.start())
    yield server
    loop.wait(server.runner.cleanup())


@pytest.fixture(autouse=True)
def models(_model_server, settings):
    """The scripted provider. It makes every test's embeddings; chat goes to it under `with_model`."""
    _model_server.reset()
    embedding.forget()
    chat.forget()
    settings.ASKAI_MODEL = settings.ASKAI_MODEL_BASE_URL = settings.LANGFUSE_BASE_URL = ""
    settings.ASKAI_EMBEDDING_BASE_URL = _model_server.url
    settings.ASKAI_EMBEDDING_MODEL = "scripted"
    return _model_server


@pytest.fixture
def with_model(models, settings):
    settings.ASKAI_MODEL = "scripted"
    settings.ASKAI_MODEL_BASE_URL = models.url
    settings.ASKAI_MODEL_API_KEY = "sk-test-secret"
    loop.wait(chat.load("custom"))  # Or the first test to ask would spend its deadlines on an import.
    return models
