import pytest
from django.db import connection

from chat.corpus import tasks
from chat.corpus.index import store, vectors
from chat.corpus.models import VectorSet
from chat.providers.errors import ProviderError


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
