"""The visitor's page, the date and the site's profile, from the request to the replay."""

import pytest
from django.core.management import call_command

from chat.corpus.ingest import profiling
from chat.corpus.queries import PageRef
from chat.models import Recording
from chat.pipeline import builtin
from chat.pipeline.run import Outcome, RunResult
from observability import document
from observability.replay import subject
from tests.support.chat import SITE

FEE = "What is the expense ratio of an ETF?"
ETF, DOCKER = f"{SITE}/etf/", f"{SITE}/docker/"


def test_a_run_is_given_the_page_the_date_and_the_profile(site, visitor, configure, admin_client):
    profiling.refresh()
    configure(site_name="Funds & Flour", site_authors="Ann, 小明")

    log = visitor.ask(FEE, page_url=f"{SITE}/etf?token=secret#part-1").log

    given = log.recording.load().input
    assert (given.page.title, given.today) == ("What is an ETF?", log.created_at.date())
    assert (given.profile.name, given.profile.authors, given.profile.pages) == (
        "Funds & Flour",
        ("Ann", "小明"),
        6,
    )
    assert document.build(log).page_url == ETF
    assert "token=secret" not in document.as_text(document.build(log))
    assert f'Asked on <a href="{ETF}">' in admin_client.get(f"/admin/chat/chatlog/{log.pk}/change/").text


def test_a_page_url_must_be_text(visitor):
    assert visitor.ask(FEE, page_url=7).refusal == (400, "invalid_request")


def test_the_cache_keeps_each_pages_answers_apart(site, visitor):
    pages = [ETF, DOCKER, None, f"{ETF}#part-1", f"{SITE}/not-indexed/"]

    assert [visitor.ask(FEE, page_url=url).cached for url in pages] == [False, False, False, True, True]


@pytest.mark.parametrize(
    ("setting", "kept"),
    [("site_name", False), ("site_description", False), ("site_authors", False), ("site_topics", True)],
)
def test_the_cache_follows_what_the_site_is_but_not_its_topics(site, visitor, configure, setting, kept):
    visitor.ask(FEE)
    configure(**{setting: "Changed"})

    assert visitor.ask(FEE).cached is kept


def test_the_input_of_a_hit_or_a_pruned_run_is_rebuilt_with_its_page(site, visitor, configure):
    configure(site_name="Funds")
    first, hit = (visitor.ask(FEE, page_url=ETF).log for _ in range(2))
    given = first.recording.load().input

    assert hit.cached
    assert subject.load(hit).input == given
    Recording.objects.all().delete()
    assert subject.load(first).input == subject.load(hit).input == given


def test_ask_takes_a_page_and_lists_the_closest_when_it_declines(site, monkeypatch, capsys):
    async def decline(run):
        close = run.page or PageRef("Tea", f"{SITE}/tea/", "tea", "", "en", "")
        return RunResult("No page says.", Outcome.DECLINED, run.question, related=(close,))

    monkeypatch.setattr(builtin, "answer", decline)

    call_command("ask", "Podman?", "--page", "/docker")
    assert f"Closest pages:\n- Installing Docker: {DOCKER}" in capsys.readouterr().out
    call_command("ask", "Podman?", "--page", "/podman")
    assert "--page was ignored" in capsys.readouterr().err
