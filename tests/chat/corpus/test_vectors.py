import io
from types import SimpleNamespace

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from askai import doctor
from chat.corpus import tasks
from chat.corpus.index import store, vectors
from chat.corpus.models import VectorSet
from chat.corpus.search import hybrid
from chat.providers import embedding, local
from chat.providers.errors import ProviderError
from chat.runtime import loop
from tests.support import model_server


@pytest.fixture
def unembedded(blog):
    store.apply(blog.source, [blog.page(f"tea-{n}", "Tea", f"Oolong {n}.", f"Sencha {n}.") for n in range(3)])
    return blog


def test_keywords_serve_until_the_worker_has_filled_in_the_vectors(unembedded):
    assert unembedded.search("oolong").evidence[0].scores.keys() == {"keyword"}
    tasks.fill_vectors()
    assert unembedded.search("oolong").evidence[0].scores.keys() == {"keyword", "vector"}


def test_filling_starts_with_each_pages_opening_and_resumes(unembedded, models, monkeypatch):
    monkeypatch.setattr(vectors, "BATCH", 3)
    vectors.fill(seconds=0)
    assert vectors.coverage() == (3, 6)
    assert all("Oolong" in text for text in models.embedded)
    assert "Sencha" in unembedded.search("sencha").evidence[0].text
    models.embedded.clear()
    reports = []
    vectors.fill(lambda *counts: reports.append(counts))
    assert (len(models.embedded), reports) == (3, [(3, 6), (6, 6)])


def test_a_failing_server_is_reported_and_tried_again(unembedded, models, caplog):
    models.embedding_status = 500
    with pytest.raises(ProviderError, match="HTTP 500"):
        vectors.fill()
    tasks.fill_vectors()
    assert "HTTP 500" in caplog.text
    models.embedding_status = 200
    tasks.fill_vectors()
    assert vectors.coverage() == (6, 6)


def test_a_passage_over_the_servers_limit_is_embedded_by_its_opening(unembedded, models):
    store.apply(unembedded.source, [unembedded.page("long", "Matcha", "Whisk it well. " * 50)])
    too_large = model_server.Raw({"error": {"message": "input is too large to process"}}, 500)
    models.embedding_rules = lambda texts: too_large if max(map(len, texts)) > 300 else None
    vectors.fill()
    assert vectors.coverage() == (7, 7)
    assert 200 < len(next(text for text in models.embedded if text.startswith("Matcha"))) <= 300


def test_a_passage_that_the_server_will_not_take_blocks_no_other(unembedded, models, caplog):
    store.apply(unembedded.source, [unembedded.page("odd", "Matcha", "Whisk it well.")])
    models.embedding_rules = lambda texts: model_server.Raw({}, 400) if "Matcha" in str(texts) else None
    vectors.fill()
    assert vectors.coverage() == (6, 7)
    assert "Matcha" in caplog.text


def test_a_page_deleted_while_it_is_being_embedded_is_passed_over(unembedded, monkeypatch):
    store = vectors._store
    monkeypatch.setattr(vectors, "_store", lambda *batch: (unembedded.delete("tea-0"), store(*batch)))
    vectors.fill()
    assert vectors.coverage() == (4, 4)


def test_a_new_model_replaces_the_old_vectors_and_their_index(unembedded, settings, monkeypatch):
    monkeypatch.setattr(vectors, "HNSW_FROM", 1)
    vectors.fill()
    settings.ASKAI_EMBEDDING_MODEL = "newer"
    assert unembedded.search("oolong").evidence[0].scores.keys() == {"keyword"}
    vectors.fill()
    current = VectorSet.objects.get()
    assert current.model == "newer"
    assert "vector" in unembedded.search("oolong").evidence[0].scores
    with connection.cursor() as cursor:
        indexes = [
            name for name in connection.introspection.get_constraints(cursor, "vectors") if "hnsw" in name
        ]
        cursor.execute(f"DROP INDEX vectors_hnsw_{current.pk}")
    assert indexes == [f"vectors_hnsw_{current.pk}"]


def run(*arguments):
    printed = io.StringIO()
    call_command(*arguments, stdout=printed, stderr=printed)
    return printed.getvalue()


def stored():
    return {found.model: (found.dimensions, found.vectors.count()) for found in VectorSet.objects.all()}


@pytest.fixture
def local_models(monkeypatch):
    """The names of the local models that were loaded. Each gives three dimensions."""

    def load(name, lanes=1):
        loaded.append(name)
        return SimpleNamespace(embed=lambda text: [1.0, 2.0, 3.0])

    loaded = []
    monkeypatch.setattr(local, "load", load)
    return loaded


@pytest.mark.parametrize(
    ("model", "has_server", "fault"),
    [
        ("", False, "ASKAI_EMBEDDING_MODEL is not set"),
        ("", True, "ASKAI_EMBEDDING_MODEL is not set"),
        ("newer", False, "ASKAI_EMBEDDING_BASE_URL is not set"),
        ("scripted", True, "scripted, which it replaced"),
    ],
)
def test_a_process_without_the_servers_variables_leaves_the_vectors_alone_and_says_so(
    unembedded, settings, models, local_models, tmp_path, caplog, model, has_server, fault
):
    vectors.fill()
    settings.ASKAI_EMBEDDING_MODEL = "newer"
    vectors.fill()
    before = stored()
    settings.ASKAI_EMBEDDING_MODEL, settings.ASKAI_EMBEDDING_BASE_URL = model, models.url * has_server
    models.embedded.clear()
    (tmp_path / "rice.md").write_text("Basmati is long.")

    assert fault in run("ingest", str(tmp_path))
    with pytest.raises(CommandError, match=fault):
        run("embed")
    with pytest.raises(ProviderError, match=fault):
        doctor.embedding_model()
    tasks.fill_vectors()
    loop.wait(hybrid.warm_up())
    found = unembedded.search("basmati")

    assert caplog.text.count(fault) == 2
    assert found.evidence
    assert fault in found.failures[0]
    assert (stored(), models.embedded, local_models) == (before, [], [])
    assert vectors.coverage() == (6, 7)


@pytest.mark.parametrize(("model", "arguments"), [("", ["--switch"]), (embedding.DEFAULT_MODEL, [])])
def test_the_owner_can_go_back_to_the_default_model(
    unembedded, settings, models, local_models, model, arguments
):
    for variables in [("", ""), ("scripted", models.url)]:
        settings.ASKAI_EMBEDDING_MODEL, settings.ASKAI_EMBEDDING_BASE_URL = variables
        vectors.fill()
    assert list(stored()) == ["scripted"]
    settings.ASKAI_EMBEDDING_MODEL, settings.ASKAI_EMBEDDING_BASE_URL = model, ""
    run("embed", *arguments)
    assert stored() == {embedding.DEFAULT_MODEL: (3, 6)}


def test_a_new_model_that_does_not_work_displaces_nothing(unembedded, settings, models):
    vectors.fill()
    settings.ASKAI_EMBEDDING_MODEL, models.embedding_status = "misspelt", 404
    tasks.fill_vectors()
    settings.ASKAI_EMBEDDING_MODEL = "scripted"
    assert (vectors.mismatch(), vectors.coverage()) == ("", (6, 6))


def test_other_dimensions_under_the_same_name_replace_nothing_until_the_owner_says(unembedded, monkeypatch):
    vectors.fill()
    before = stored()
    monkeypatch.setattr(model_server, "embed", lambda text: np.ones(5, "<f4"))
    with pytest.raises(ProviderError, match="now gives 5 dimensions"):
        unembedded.write("rice", "Rice", "Basmati is long.")
    assert stored() == before
    run("embed", "--switch")
    assert stored() == {"scripted": (5, 7)}
