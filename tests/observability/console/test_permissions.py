"""Every page that a member of staff can reach, read as they would read it."""

import uuid
from urllib.parse import urljoin, urlsplit

import pytest
from django.contrib.auth.models import Permission
from django.core.management import call_command
from selectolax.lexbor import LexborHTMLParser

from chat.models import Source
from observability.models import Export, Feedback, Fix
from shadow.evaluation import saved
from shadow.models import SavedCase, SavedDataset, SavedEvaluation, ShadowRun
from shadow.runs import worker
from tests.observability.console.pages import Page
from tests.support.keys import new_key
from tests.support.staff import staff_client

SECRET = str(uuid.uuid4())
QUOTED = "upstream-detail"  # In the body of each of the scripted provider's errors.
PRIVATE = (SECRET[:18], SECRET.replace("-", ""), QUOTED, "A secret draft", "the engine broke", "House rules")


@pytest.fixture
def records(site, visitor, with_model, configure):
    """One of each record that can hold a thread's secret, a provider's error or a part of a prompt."""
    configure(shadow_mode_enabled=True, context_window_tokens=256, checkpoint_threshold_ratio=0)
    turn = visitor.ask("How is sourdough baked?").log
    visitor.ask("How is sourdough baked?")
    call_command("fix", turn.trace_id, "--answer", "In an oven.")
    Fix.objects.update(state=Fix.State.BROKEN, problem=f"HTTP 400: {QUOTED}")
    visitor.ask("How do I install Docker?")
    configure(instructions="House rules")
    with_model.script(writer=[400])
    degraded = visitor.ask("What is an ETF?", SECRET).log
    worker.run_pending()
    ShadowRun.objects.update(error=f"HTTP 400: {QUOTED}", judge_error=f"HTTP 400: {QUOTED}")
    dataset = SavedDataset.objects.create(name="cases")
    SavedCase.objects.create(dataset=dataset, question="What is an ETF?", turn=degraded)
    SavedEvaluation.objects.create(dataset=dataset)
    with_model.script(writer=[400])
    saved.run_pending()
    for engine in ("leaky", "crashing"):
        configure(pipeline_engine=f"tests.support.engines.{engine}")
        visitor.ask("And its fee?", SECRET)
    configure(pipeline_engine="builtin", instructions="", daily_token_budget=1)
    Export.objects.create(turn=degraded, error=f"HTTP 400: {QUOTED}")
    Feedback.objects.create(turn=degraded, rating="down")
    Source.objects.update(error="Unreadable")
    new_key("script", "--staff")
    return degraded


def crawl(client):
    """Each page that links lead to, with its response. A list is read once, whatever its filters."""
    found, waiting = {}, ["/admin/"]
    while waiting:
        if (path := urlsplit(url := waiting.pop()).path) not in found:
            found[path] = response = client.get(url, follow=True)
            links = LexborHTMLParser(response.text).css("a[href]")
            targets = (urljoin(path, link.attributes["href"] or "") for link in links)
            waiting += [target for target in targets if target.startswith(("/admin/", "/api/runs"))]
    return found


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
    assert {text for _, text in leaks(crawl(admin_client))} == set(PRIVATE) - {SECRET.replace("-", "")}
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
