import dataclasses
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import Permission
from django.urls import reverse
from django.utils import timezone

from chat.models import ChatLog, Thread
from observability import erasure, retention
from shadow.models import SavedCase, SavedDataset
from shadow.tasks import run_shadows
from tests.support.tables import tables_holding

ADD_CASE = "/admin/shadow/savedcase/add/"
FIRST, FOLLOW_UP = "What is a leveraged ETF?", "When does it reset?"


@pytest.fixture
def follow_up(site, visitor):
    visitor.ask(FIRST, "t")
    reply = visitor.ask(FOLLOW_UP, "t")
    visitor.ask("How do I bake sourdough?", "t")
    return reply


@pytest.fixture
def add_case(admin_client, follow_up):
    def add(**expected):
        url = f"{ADD_CASE}?trace={follow_up.trace_id}"
        shown = {field.name: field.value() for field in admin_client.get(url).context["adminform"].form}
        return admin_client.post(url, {k: v for k, v in shown.items() if v} | expected, follow=True)

    return add


def test_a_turn_becomes_a_case_with_its_earlier_questions_and_without_its_answer(add_case, evaluate):
    add_case(expected_pages="https://blog.example/leveraged/", forbidden_text="weekly\r\n\r\nyearly ")

    (case,) = SavedDataset.objects.get(name="regressions").load().cases
    assert dataclasses.astuple(case)[1:] == (
        FOLLOW_UP, (FIRST,), ("https://blog.example/leveraged/",), (), (), ("weekly", "yearly"), False,
        "", "",
    )  # fmt: skip
    assert "1 of 1 cases passed" in evaluate("regressions").output


def test_a_case_must_expect_something_that_an_answer_could_meet(add_case):
    assert "Say what a right answer is like" in add_case().text
    assert "cannot also expect a page" in add_case(expected_pages="etf", must_decline="on").text
    assert not SavedCase.objects.exists()


def test_a_page_that_is_not_indexed_is_pointed_out(add_case):
    assert "No indexed page is called levraged." in add_case(expected_pages="etf\nlevraged").text


def test_a_case_outlives_its_pruned_log_and_goes_with_its_erased_thread(add_case, evaluate):
    add_case(required_text="every day")
    for model in (ChatLog, Thread):
        model.objects.update(created_at=timezone.now() - timedelta(days=400))

    retention.prune()
    assert (ChatLog.objects.count(), SavedCase.objects.get().turn) == (0, None)

    evaluate("regressions")
    assert [len(log.input_turns) for log in ChatLog.objects.order_by("position")] == [0, 1]

    erasure.erase(Thread.objects.get(by_staff=False))
    assert not tables_holding(FOLLOW_UP)


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_an_export_is_the_same_dataset(add_case, admin_client, evaluate, tmp_path, suffix):
    add_case(required_text="--reload", forbidden_text="a|b")
    url = reverse("admin:shadow_saveddataset_export", args=[SavedDataset.objects.get().pk, suffix])
    assert url in admin_client.get("/admin/shadow/saveddataset/").text

    (path := tmp_path / f"export.{suffix}").write_bytes(admin_client.get(url).content)

    assert evaluate(path, "--json").json["dataset_hash"] == SavedDataset.objects.get().load().hash


def test_staff_see_no_question_without_the_permission_for_it(add_case, follow_up, client, django_user_model):
    add_case(required_text="every day")
    user = django_user_model.objects.create(username="helper", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(codename__in=["add_savedcase", "view_saveddataset"]))
    client.force_login(user)

    export = reverse("admin:shadow_saveddataset_export", args=[SavedDataset.objects.get().pk, "csv"])
    urls = [ADD_CASE, f"{ADD_CASE}?trace={follow_up.trace_id}", export, "/admin/shadow/shadowrun/"]
    assert [client.get(url).status_code for url in urls] == [200, 403, 403, 403]


def test_a_pair_is_shown_with_its_diff_on_its_own_page_the_runs_and_the_threads(
    site, visitor, configure, with_model, admin_client
):
    configure(shadow_mode_enabled=True)
    with_model.script(writer=["It resets daily. [1]", "It resets <b>weekly</b>. [1]"])
    log = visitor.ask(FIRST).log
    assert "has not finished yet" in admin_client.get(f"/admin/shadow/shadowrun/{log.pk}/change/").text

    run_shadows()

    for model, key in {
        "shadow_shadowrun": log.pk,
        "chat_chatlog": log.pk,
        "chat_thread": log.thread_id,
    }.items():
        page = admin_client.get(reverse(f"admin:{model}_change", args=[key])).text
        assert "<del>daily</del>" in page
        assert "<b>weekly" not in page
        assert "A pair names no winner" in page
        assert f"{ADD_CASE}?trace={log.trace_id}" in page
    assert FIRST in admin_client.get("/admin/shadow/shadowrun/?answers=different").text
    assert FIRST not in admin_client.get("/admin/shadow/shadowrun/?answers=same").text


def test_a_case_keeps_the_page_that_its_turn_was_asked_on(site, visitor, admin_client, evaluate):
    url = f"{ADD_CASE}?trace={visitor.ask(FIRST, page_url='https://blog.example/etf?utm=1').trace_id}"
    shown = {field.name: field.value() for field in admin_client.get(url).context["adminform"].form}
    admin_client.post(url, {k: v for k, v in shown.items() if v} | {"required_text": "twice"})

    evaluate("regressions")

    assert ChatLog.objects.get(scope="eval").page_url == "https://blog.example/etf/"


def test_a_page_url_that_is_not_indexed_is_pointed_out(add_case, evaluate):
    assert "No indexed page is at /gone/." in add_case(required_text="day", page_url="/gone/").text
    finished = evaluate([{"question": FIRST, "page_url": "/gone/"}, {"question": FIRST, "page_url": "/etf/"}])
    assert "and so are ignored: /gone/." in finished.output + finished.errors


@pytest.mark.parametrize("button", ["_addanother", "_continue"])
def test_only_the_first_case_belongs_to_the_visitor(add_case, admin_client, follow_up, button):
    url, _ = add_case(required_text="every day", **{button: "1"}).redirect_chain[-1]
    assert "trace" not in url
    own = {"dataset": SavedDataset.objects.get().pk, "question": "Mine?", "forbidden_text": "['a', 'b']"}
    admin_client.post(url if button == "_addanother" else ADD_CASE, own)

    erasure.erase(follow_up.log.thread)

    assert list(SavedCase.objects.values_list("question", "forbidden_text")) == [("Mine?", ["a", "b"])]


def test_cases_that_release_0_1_0_gave_to_a_visitor_are_given_back(follow_up):
    cases, origin = SavedDataset.objects.create(name="old").cases, follow_up.log
    for question, history in (("Reworded?", []), ("Mine?", []), ("Mine too?", [FIRST]), (FOLLOW_UP, [])):
        cases.create(question=question, history=history, turn=origin, thread=origin.thread)

    import_module("shadow.migrations.0004_detach_later_cases").detach(apps, None)
    erasure.erase(origin.thread)

    assert [case.question for case in cases.all()] == ["Mine?"]


def test_erasing_a_thread_keeps_the_case_of_a_visitor_who_was_served_its_answer(site, new_visitor):
    first, hit = new_visitor().ask(FIRST), new_visitor("127.0.0.2").ask(FIRST)
    assert hit.cached
    SavedDataset.objects.create(name="kept").cases.create(question=FIRST, turn=hit.log, thread=hit.log.thread)

    erasure.erase(first.log.thread)

    assert SavedCase.objects.count() == 1
