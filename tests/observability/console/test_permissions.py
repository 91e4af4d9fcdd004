"""Every page that a member of staff can reach, read as they would read it."""

import pytest
from django.contrib.auth.models import Permission

from tests.observability.console.conftest import QUOTED, SECRET
from tests.observability.console.pages import Page, crawl
from tests.support.staff import staff_client

PRIVATE = (SECRET[:18], QUOTED, "A secret draft", "the engine broke", "House rules")


def viewing(*, but=()):
    return list(
        Permission.objects.filter(codename__startswith="view_")
        .exclude(codename__in=[f"view_{name}" for name in but])
        .values_list("codename", flat=True)
    )


def leaks(pages):
    return [(path, text) for path, response in pages.items() for text in PRIVATE if text in response.text]


def test_secrets_and_prompts_each_need_a_permission_wherever_they_are_kept(records, admin_client):
    reader = staff_client(*viewing(but=["recording"]))

    pages = crawl(reader) | {"/api/runs": reader.get("/api/runs")}

    assert leaks(pages) == []
    assert "HTTP 400" in Page(reader, records).text("#steps")
    assert pages[f"/api/runs/{records.trace_id}"].json()["thread"]["id"] == records.thread_id.hex
    assert {text for _, text in leaks(crawl(admin_client))} == set(PRIVATE)
    assert SECRET in Page(staff_client("view_chatlog", "view_thread", "change_thread"), records.thread).text()


def test_the_playground_shows_a_providers_words_only_with_recordings(site, with_model):
    with_model.script(writer=[400, 400])
    shown = [
        Page(staff_client("view_page", *more), "/admin/chat/playground/", q="What is an ETF?").text("#answer")
        for more in ([], ["view_recording"])
    ]

    assert [("HTTP 400" in text, QUOTED in text) for text in shown] == [(True, False), (True, True)]


@pytest.mark.parametrize(
    "query",
    [
        "chat/chatlog/?error__contains=a",
        "chat/chatlog/?steps__error__contains=a",
        "chat/chatlog/?recording__data__icontains=a",
        "chat/chatlog/?thread__name__startswith=a",
        "chat/thread/?name__startswith=a",
        "shadow/shadowrun/?primary_settings__instructions__contains=a",
        "shadow/savedevaluation/?conclusion__contains=a",
        "observability/export/?error__contains=a",
        "observability/export/?turn__error__contains=a",
    ],
)
def test_a_filter_cannot_spell_out_what_a_page_withholds(query, db):
    assert staff_client(*viewing(but=["recording"])).get(f"/admin/{query}").status_code == 400


def test_no_link_leads_to_a_refusal(records):
    alone = ["chatlog", "checkpoint", "cacheentry", "shadowrun", "saveddataset", "savedcase", "feedback"]
    alone += ["fix", "source", "page", "apikey", "export"]
    readers = [[f"view_{name}"] for name in alone] + [
        ["view_chatlog", "view_recording", "add_savedcase", "add_fix"],
        ["view_user", "add_user"],
        ["view_savedevaluation", "view_savedcase"],
        ["view_saveddataset", "add_savedevaluation"],
    ]

    for codenames in readers:
        pages = crawl(staff_client(*codenames))

        assert len(pages) > 2
        assert [path for path, response in pages.items() if response.status_code != 200] == [], codenames


def test_a_page_that_is_refused_or_missing_says_so_within_the_console(db):
    client = staff_client("view_chatlog", "view_recording", "add_fix")
    expected = {
        "/admin/chat/source/": (403, "no permission"),
        f"/admin/observability/fix/run/{'0' * 32}/": (404, "no such page"),
        "/admin/nowhere/": (404, "no such page"),
    }

    for url, (status, words) in expected.items():
        response = client.get(url)
        assert (response.status_code, words in response.text) == (status, True)
        assert 'id="sections"' in response.text
