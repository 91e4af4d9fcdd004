"""What a search spends on finding out which languages the site has."""

import pytest

from chat.corpus.queries import SearchRequest
from chat.corpus.search import hybrid, keywords
from chat.runtime import loop
from chat.text import dictionary


@pytest.mark.parametrize("question", ["What is an ETF?", "什麼是 ETF？"])
def test_a_turn_gives_live_index_the_sites_languages_and_so_reads_postings_once(
    site, visitor, monkeypatch, question
):
    look_up, lookups = keywords.look_up, []
    monkeypatch.setattr(keywords, "look_up", lambda wanted: lookups.append(wanted) or look_up(wanted))
    visitor.ask(question)
    assert len(lookups) == 1


def test_what_a_search_is_told_of_the_languages_never_changes_its_result(site):
    request = SearchRequest("What is a leveraged fund?", "en")
    first, *others = (
        loop.wait(hybrid.search(request, told)) for told in [["en", "zh-Hant"], [], ["zh-Hans"]]
    )
    assert {hit.page.language for hit in first.candidates if hit.scores["keyword"]} == {"en", "zh-Hant"}
    assert others == [first, first]


def test_an_english_question_on_an_english_site_needs_no_dictionary(blog, monkeypatch):
    blog.write("tea", "Tea", "Oolong is half oxidised.")
    monkeypatch.delattr(dictionary, "load")
    assert blog.slugs("What is oolong?") == ["tea"]
