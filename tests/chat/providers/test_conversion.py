import re

import pytest

from chat.providers import conversion, embedding, reranking


def revision_asked_for(name, monkeypatch, tmp_path):
    def hub(name, *, revision, **options):
        raise LookupError(revision)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.snapshot_download", hub)
    with pytest.raises(LookupError) as asked:
        conversion.converted(name)
    return asked.value.args[0]


@pytest.mark.parametrize("name", [embedding.DEFAULT_MODEL, reranking.MODEL])
def test_a_default_model_is_downloaded_at_one_commit(name, monkeypatch, tmp_path):
    assert re.fullmatch("[0-9a-f]{40}", revision_asked_for(name, monkeypatch, tmp_path))


def test_an_owners_model_is_downloaded_at_its_newest(monkeypatch, tmp_path):
    assert revision_asked_for("owner/model", monkeypatch, tmp_path) is None
