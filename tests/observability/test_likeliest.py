from dataclasses import replace

import pytest

from observability.diagnosis import likeliest
from observability.models import Feedback

pytestmark = pytest.mark.usefixtures("site")
DOCKER = "How do I install Docker?"


def slugs(reply, words=""):
    return [hit.page.slug for hit in likeliest.passages(reply.log, words)]


@pytest.fixture
def crowded(site):
    site.store(*(site.document(f"d{n}", f"Docker note {n}", f"Install Docker, take {n}.") for n in range(8)))


def test_one_page_cannot_crowd_out_the_others(site, visitor):
    site.write("long", "Docker notes", *(f"How do I install Docker, take {n}." for n in range(40)))

    offered = slugs(visitor.ask(DOCKER))

    assert set(offered[:2]) == {"long", "docker"}
    assert len(set(offered)) == 5


def test_a_translated_page_is_offered_once_in_the_visitors_language(site, visitor):
    chinese = site.document("docker-zh", "安裝 Docker", "用套件管理員安裝 Docker，再啟動服務。")
    site.store(replace(chinese, translation_key="docker"))

    offered = slugs(visitor.ask("如何 install Docker 這個東西？"))

    assert offered[0] == "docker-zh"
    assert "docker" not in offered


def test_a_question_is_searched_with_its_thread_and_without(crowded, visitor):
    visitor.ask("How is sourdough baked?", "t")

    assert {"sourdough", "etf"} <= set(slugs(visitor.ask("Does it pay dividends?", "t")))


def test_the_visitors_note_and_the_owners_words_are_searched(crowded, visitor):
    reply = visitor.ask(DOCKER)
    assert "sourdough" not in slugs(reply)
    assert slugs(reply, "wild yeast")[0] == "sourdough"

    Feedback.objects.create(turn=reply.log, rating="down", note="I meant sourdough bread on wild yeast")
    assert "sourdough" in slugs(reply)


def test_a_models_rewordings_are_searched_and_its_failure_is_borne(crowded, visitor, with_model):
    reply = visitor.ask(DOCKER)
    bread = "Sourdough bread rises on wild yeast."
    with_model.script(multi_query=[{"queries": [bread]}, 401], hyde=[bread, 401])

    assert "sourdough" in slugs(reply)
    assert len(slugs(reply)) == 5
