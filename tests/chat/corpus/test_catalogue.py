from datetime import UTC, datetime

import pytest

from chat.corpus.index import store
from chat.corpus.queries import Series


def day(number):
    return datetime(2026, 1, number, tzinfo=UTC)


@pytest.fixture
def posts(blog):
    """With no vectors, which catalogues must do without."""
    course = {"tags": ("ai-course",)}
    pages = [
        blog.page("rag", "RAG", "Retrieve.", **course, published_at=day(5)),
        blog.page("rag-zh", "檢索增強", "先檢索。", **course, published_at=day(5)),
        blog.page("ml-1", "Data", "Learn.", **course, series="Learning Machines", published_at=day(1)),
        blog.page("ml-1-zh", "資料", "學習。", **course, series="機器入門", published_at=day(1)),
        blog.page("ml-2-zh", "擬合", "過度。", **course, series="機器入門", published_at=day(2)),
        blog.page("prompts", "Prompts", "Ask.", **course, published_at=day(3)),
        blog.page("tea", "Tea", "Oolong is bruised.", description="Hot, of course.", published_at=day(9)),
        blog.page("flow", "部署流程", "先建置。", published_at=day(8)),
        blog.page("twice", "正2 是什麼", "兩倍。", tags=("etf", "leveraged-etf"), published_at=day(7)),
        blog.page("funds", "Funds, part 2", "Cheap.", tags=("etf",), published_at=day(6)),
    ]
    store.apply(blog.source, pages)
    return blog


def slugs(listing):
    return [page.slug for page in listing.pages]


def test_a_tag_is_found_from_either_language_with_translations_and_series_collapsed(posts):
    assert slugs(posts.catalogue("course", "en")) == ["rag", "prompts", "ml-1"]
    listing = posts.catalogue("課程", "zh-Hant")
    assert (slugs(listing), listing.total) == (["rag-zh", "ml-1-zh", "prompts"], 4)
    assert list(listing.series.values()) == [Series("機器入門", 2)]


def test_a_page_must_match_every_word_of_the_topic(posts):
    for topic in ["leveraged ETFs", "正2", "正2 ETF"]:
        assert slugs(posts.catalogue(topic, "en")) == ["twice"]


def test_asking_for_a_series_lists_its_parts_in_order(posts):
    assert slugs(posts.catalogue("機器入門", "zh-Hant")) == ["ml-1-zh", "ml-2-zh"]


def test_a_topic_that_no_page_is_named_for_is_searched_for(posts):
    assert slugs(posts.catalogue("oolong", "en")) == ["tea"]
    assert posts.catalogue("volcanoes", "en").total == 0


def test_no_topic_lists_the_newest_ten_and_counts_them_all(blog):
    store.apply(blog.source, [blog.page(f"p{n}", "Post", "Text.", published_at=day(n)) for n in range(1, 13)])
    listing = blog.catalogue("", "en")
    assert (slugs(listing), listing.total) == ([f"p{n}" for n in range(12, 2, -1)], 12)
