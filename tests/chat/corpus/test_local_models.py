"""The real default models, which the first run downloads."""

import pytest

from chat.corpus.index import vectors
from chat.corpus.queries import QuoteRequest, SearchRequest
from chat.corpus.quoting.scoring import quote
from chat.corpus.search import hybrid
from chat.providers import reranking
from chat.runtime import loop

pytestmark = pytest.mark.timeout(900)


@pytest.fixture
def docs(blog, settings):
    settings.ASKAI_EMBEDDING_BASE_URL = settings.ASKAI_EMBEDDING_MODEL = ""
    loop.wait(hybrid.warm_up(rerank=True))
    blog.store(
        blog.page("files", "Request files", "Declare an UploadFile parameter to receive uploaded images."),
        blog.page("bread", "Sourdough", "Bread rises on wild yeast. Bake it at 230 degrees."),
        blog.page("tower", "The tower", "Visitors often ask how tall it is."),
        blog.page("facts", "Figures", "It opened in 1889. The tower stands 330 metres tall. It is iron."),
    )
    return blog


def test_a_paraphrase_is_answered_in_either_language_and_another_subject_is_declined(docs):
    assert docs.slugs("How do I accept a photo upload?") == ["files"]
    assert docs.slugs("怎麼接收使用者上傳的照片？") == ["files"]
    assert docs.slugs("Who won the football cup?", rerank=True) == []


def test_the_reranker_settles_a_close_ranking_and_is_spared_a_clear_one(docs):
    assert docs.slugs("How tall is the tower?")[0] == "tower"
    found = docs.search("How tall is the tower?", rerank=True)
    assert found.evidence[0].page.slug == "facts"
    quotes = loop.wait(quote(QuoteRequest("這座塔有多高？", found.evidence, 40, rerank=True))).quotes
    assert [q.text for q in quotes] == ["The tower stands 330 metres tall."]
    assert "rerank" not in docs.search("sourdough bread yeast", rerank=True).evidence[0].scores


def test_the_reranker_reads_the_part_of_a_long_passage_that_has_the_questions_words(docs):
    docs.store(
        docs.page("bridge", "Sights", "The park has many old oaks. " * 25 + "The bridge is 90 metres long.")
    )
    read = {}

    async def search():
        reranking.known.set(read)
        return await hybrid.search(SearchRequest("what length has the bridge over there", "en", rerank=True))

    assert loop.wait(search()).candidates[0].page.slug == "bridge"
    (text,) = (text for _, text in read if text.startswith("Sights"))
    assert text.endswith("90 metres long.")
    assert len(text) < 500


def test_a_reranker_that_cannot_load_is_reported_and_the_search_goes_on(docs, monkeypatch, tmp_path):
    monkeypatch.setattr(reranking, "MODEL", str(tmp_path))
    found = docs.search("How tall is the tower?", rerank=True)
    assert found.evidence
    assert found.failures[0].startswith(f"reranker: {tmp_path} could not be loaded")


def test_the_old_model_serves_until_the_new_one_has_every_vector(docs, settings, models, monkeypatch):
    def cosine():
        return docs.search("wild yeast").evidence[0].scores["vector"]

    before = cosine()
    settings.ASKAI_EMBEDDING_BASE_URL, settings.ASKAI_EMBEDDING_MODEL = models.url, "scripted"
    monkeypatch.setattr(vectors, "BATCH", 2)
    vectors.fill(seconds=0)
    assert cosine() == before
    vectors.fill()
    assert cosine() != before
