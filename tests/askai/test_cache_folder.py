"""The default install, whose cache folder can take neither the dictionary nor the models."""

import io
import re

import pytest
from django.core.management import CommandError, call_command

from chat.providers import local
from chat.text import dictionary


@pytest.fixture
def unwritable(site, configure, settings, tmp_path, monkeypatch):
    (blocked := tmp_path / "a-file").touch()  # Permissions would not stop root.
    monkeypatch.setenv("XDG_CACHE_HOME", str(blocked))
    configure(reranker_enabled=True)
    settings.ASKAI_EMBEDDING_MODEL = settings.ASKAI_EMBEDDING_BASE_URL = ""
    loaded = dictionary._database, local.model
    for cache in loaded:
        cache.cache_clear()
    yield blocked
    for cache in loaded:
        cache.cache_clear()


def test_keywords_answer_in_both_languages(unwritable, visitor):
    assert visitor.ask("How do I install Docker?").slugs == ["docker"]
    assert visitor.ask("正2 是什麼？").slugs[0] == "leveraged-zh"


def test_doctor_names_the_folder(unwritable):
    with pytest.raises(CommandError, match="Cache folder"):
        call_command("doctor", stdout=(output := io.StringIO()))
    for check in ("Cache folder", "Reranker"):
        assert re.search(
            f"FAILED +{check} .*Cannot write to the cache folder {unwritable}", output.getvalue()
        )
