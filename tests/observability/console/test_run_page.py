import pytest
from django.test import Client

from chat.models import CacheEntry, ChatLog, Recording
from observability import document, investigations
from observability.models import Feedback, Investigation
from tests.observability.console.pages import Page, url_of
from tests.support.logs import logged
from tests.support.staff import staff_client

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>"


def test_it_shows_the_answer_the_steps_the_evidence_and_why_drafts_were_rejected(retried, admin_client):
    page = Page(admin_client, retried)

    assert page.text("#answer .answer") == "An ETF trades like a share. [1]"
    assert " ".join(page.all(".waterfall li > b")) == (
        "Planner Research Writer Validation Writer Validation Critic Writer Validation Critic"
    )
    assert "What is an ETF? cited keyword" in page.all(".passage summary")[0]
    first, second, third = page.all("#drafts .entry")
    assert "rejected by Validation" in first
    assert "The evidence does not support: ETFs never lose money" in second
    assert "accepted" in third
    for panel in ("answer", "steps", "evidence", "drafts", "calls", "settings"):
        assert "Does not prove" in page.text(f"#{panel} .layer")


def test_it_lists_the_settings_that_have_changed_since(retried, configure, admin_client):
    configure(hyde_enabled=True)

    assert Page(admin_client, retried).all("#settings .panel-body > table td") == [
        "hyde_enabled",
        "false",
        "true",
    ]


def test_a_hit_says_that_retrieval_did_not_run_and_its_entry_can_be_evicted(retried, visitor, admin_client):
    hit = visitor.ask("What is an ETF?").log
    page = Page(admin_client, hit)
    assert "Retrieval did not run" in page.text("#cache")
    assert url_of(retried) in page.links("#cache")
    assert not page.all("#steps, #evidence")
    assert Page(admin_client, "/admin/chat/chatlog/", cache_entry=hit.cache_entry_id).links("td") == [
        url_of(hit)
    ]

    assert staff_client("view_chatlog").post(url_of(hit, "evict")).status_code == 403
    assert admin_client.get(url_of(hit, "evict")).status_code == 405
    assert CacheEntry.objects.exists()
    admin_client.post(url_of(hit, "evict"))

    assert "no longer in the cache" in Page(admin_client, hit).text("#cache")
    assert not visitor.ask("What is an ETF?").cached


def test_a_hit_outlives_the_run_that_wrote_it(retried, visitor, admin_client):
    hit = visitor.ask("What is an ETF?").log
    retried.thread.delete()

    assert "expired or been erased" in Page(admin_client, hit).text("#cache")


def test_an_unreadable_or_pruned_recording_is_stated_and_the_steps_remain(retried, admin_client):
    Recording.objects.update(data={"version": 99})
    assert "cannot read the recording" in Page(admin_client, retried).text("#recording")

    Recording.objects.all().delete()
    page = Page(admin_client, retried)
    assert "has been pruned" in page.text("#recording")
    assert page.all(".waterfall li")


def test_prompts_drafts_and_feedback_need_their_own_permissions(retried):
    Feedback.objects.create(turn=retried, rating="down", note="A private note")

    text = Page(staff_client("view_chatlog"), retried).text()

    assert "An ETF trades like a share." in text
    for hidden in ("never lose money", "A private note", "Diagnose"):
        assert hidden not in text
    assert staff_client("view_recording").get(url_of(retried)).status_code == 403


def test_unobserved_stages_and_a_crash_are_shown_for_what_they_are(site, visitor, configure, admin_client):
    configure(pipeline_engine="tests.support.engines.leaky")
    steps = Page(admin_client, visitor.ask("What is an ETF?").log).text("#steps")
    assert "Planner Unobserved" in steps
    assert "inferred" in steps

    configure(pipeline_engine="tests.support.engines.crashing")
    assert "the engine broke" in Page(admin_client, visitor.ask("What is an ETF?").log).text("#answer")


def test_text_from_visitors_models_and_pages_stays_text(site, visitor, with_model, configure, admin_client):
    configure(context_window_tokens=256, checkpoint_threshold_ratio=0)
    site.write("alerts", f"Alerts {MARKUP}", f"An alert is a popup. {MARKUP}")
    with_model.script(writer=[f"{MARKUP} [9]", f"{MARKUP} [x](javascript:alert(3)) [1]"])
    turn = visitor.ask(f"What is an alert? {MARKUP}", MARKUP).log
    Feedback.objects.create(turn=turn, rating="down", note=MARKUP)
    ChatLog.objects.update(answer=f"{MARKUP} [x](javascript:alert(3)) ![x](https://elsewhere.example/x.png)")
    lists = [f"/admin/chat/{name}/" for name in ("chatlog", "thread", "checkpoint")]

    for where in (turn, turn.thread, turn.checkpoint, "/admin/", *lists):
        page = Page(admin_client, where)
        assert MARKUP in page.text("main")
        assert not page.all(
            "main script, main [onerror], main img:not([src^='/static/']), a[href^=javascript]"
        )


def test_a_replay_is_queued_and_its_report_appears(retried, admin_client):
    response = admin_client.post(url_of(retried, "investigate"), {"action": "exact"})

    assert response.url == f"{url_of(retried)}#replay"
    assert "Queued" in Page(admin_client, retried).text("#replay .pending")
    investigations.run_pending()
    page = Page(admin_client, retried)
    assert "Exact replay identical" in page.text("#replay .entry")
    assert not page.all(".pending")


def test_a_live_replay_shows_what_differs(retried, with_model, admin_client):
    with_model.script(writer=["An ETF trades like a stock. [1]"])
    admin_client.post(url_of(retried, "investigate"), {"action": "live"})
    investigations.run_pending()

    page = Page(admin_client, retried)

    assert (page.all("#replay del"), page.all("#replay ins")) == (["share"], ["stock"])


def test_a_live_replay_that_fails_as_the_turn_did_does_not_differ(site, visitor, configure, admin_client):
    configure(pipeline_engine="tests.support.engines.crashing")
    alike, unlike = (visitor.ask("What is an ETF?").log for _ in range(2))
    ChatLog.objects.filter(pk=unlike.pk).update(error="KeyError: 'another'")
    for turn in (alike, unlike):
        admin_client.post(url_of(turn, "investigate"), {"action": "live"})
    investigations.run_pending()

    assert "Live replay identical" in (shown := Page(admin_client, alike).text("#replay .entry"))
    assert "failed as the turn did: RuntimeError: the engine broke" in shown
    assert "Live replay differs" in Page(admin_client, unlike).text("#replay .entry")


def test_a_diagnosis_takes_what_was_expected_and_names_a_cause(retried, admin_client):
    admin_client.post(url_of(retried, "investigate"), {"action": "diagnose", "text": "listed in Reykjavik"})
    investigations.run_pending()

    assert Page(admin_client, retried).text("#diagnosis .cause") == "content_gap"


def test_pressing_a_button_twice_queues_once(admin_client):
    turn = logged("Why?")
    for action in ("no-history", "no-history", "live"):
        admin_client.post(url_of(turn, "investigate"), {"action": action})

    assert [row.options["without_history"] for row in Investigation.objects.all()] == [False, True]


def test_queueing_needs_a_post_a_token_a_permission_and_a_valid_form(admin_client, admin_user):
    url, asked = url_of(logged("Why?"), "investigate"), {"action": "diagnose"}
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(admin_user)
    reader = staff_client("view_chatlog", "view_recording", "view_investigation")

    assert admin_client.get(url, asked).status_code == 405
    assert strict.post(url, asked).status_code == 403
    assert reader.post(url, asked).status_code == 403
    assert (
        "Expected text: Null characters" in admin_client.post(url, asked | {"text": "\0"}, follow=True).text
    )
    assert not Investigation.objects.exists()


@pytest.mark.parametrize("key", ["0" * 32, "nonsense"])
def test_a_missing_run_is_explained(key, admin_client):
    assert "no such chat log" in Page(admin_client, f"/admin/chat/chatlog/{key}/change/").text(".messagelist")


def test_not_even_a_superuser_can_change_or_delete_the_evidence(admin_client):
    turn = logged("Why?")
    selected = {"action": "delete_selected", "_selected_action": turn.pk, "post": "yes"}

    for url in (url_of(turn), url_of(turn, "delete"), url_of(turn.thread, "delete")):
        assert admin_client.post(url, {"post": "yes", "question": "Else"}).status_code == 403
    admin_client.post("/admin/chat/chatlog/", selected)
    assert ChatLog.objects.get().question == "Why?"


def test_an_offered_passage_is_picked_with_one_click(site, visitor, admin_client):
    turn = visitor.ask("How do I install Docker?").log
    admin_client.post(url_of(turn, "investigate"), {"action": "diagnose", "search": "wild yeast"})
    assert Page(admin_client, turn).all("#diagnosed[data-refreshes] .pending")
    investigations.run_pending()
    page = Page(admin_client, turn)
    assert page.html.css_first(".heading [value=diagnose]").attributes["form"] == "diagnose"
    assert page.html.css_first("#diagnose [name=search]").attributes["value"] == "wild yeast"
    offers = page.html.css(".offer")
    assert len(offers) == 5

    fields = {field.attributes["name"]: field.attributes["value"] for field in offers[0].css("[name]")}
    admin_client.post(url_of(turn, "investigate"), fields)
    investigations.run_pending()

    assert "blog.example/sourdough/" in Page(admin_client, turn).all("#diagnosis .entry")[0]
    assert Investigation.objects.first().report["cause"] in ("retrieval", "ranking")
    (fix,) = Page(admin_client, turn).links("#diagnosis .next")
    assert fix.endswith(f"/{turn.trace_id}/?page=https%3A%2F%2Fblog.example%2Fsourdough%2F")
    assert "https://blog.example/sourdough/" in admin_client.get(fix).text


def test_a_report_of_the_first_version_opens(admin_client):
    turn = logged("Why?")
    findings = [{"layer": "recording", "fact": "The question was declined."}]
    report = {
        "trace_id": turn.trace_id,
        "cause": "content_gap",
        "evidence": findings,
        "next_step": "Write it.",
    }
    turn.investigations.create(
        kind="diagnosis", options={"page": "", "text": "x"}, status="done", report=report | {"version": 1}
    )

    shown = Page(admin_client, turn).text("#diagnosis .entry")

    assert all(part in shown for part in ("content_gap", "The question was declined.", "Write it."))


def test_the_page_and_the_document_show_how_a_question_was_understood(
    site, visitor, with_model, admin_client
):
    visitor.ask("How is sourdough baked?", "t")
    with_model.script(planner=[{}, {"searches": ["Docker daemon"]}], writer=["NO_ANSWER"])
    turn = visitor.ask("Does sourdugh need yeast?", "t").log

    page, understood = Page(admin_client, turn), document.build(turn).understanding

    rows = " ".join(page.all("#understood .rows > *"))
    for part in ("A plain question", "sourdugh to sourdough", "Second look", "Focus before How is sourdough"):
        assert part in rows
    assert "Second look: Search for Docker daemon" in page.text("#evidence")
    first, *_, last = understood["searches"]
    assert (first["second_look"], last["second_look"]) == (False, True)
    assert first["corrections"] == {"sourdugh": "sourdough"}
    assert f"odds {first['odds']:+.1f}" in page.text("#evidence")


def test_a_failure_that_a_retry_covered_is_shown_and_counted(site, visitor, with_model, admin_client):
    with_model.script(writer=[503])
    reply = visitor.ask("How does sourdough bread rise?")

    page = Page(admin_client, reply.log)

    assert (reply.outcome, reply.log.provider_failures) == ("answered", 1)
    assert page.all("#calls summary .badge") == ["retried"]
    assert "503" in page.text("#calls .problem")
    assert "503" in page.text("#steps .problem")
