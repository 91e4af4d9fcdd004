from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from observability.models import Feedback
from tests.observability.console.pages import Page
from tests.observability.review.conftest import RATINGS, REVIEW, complain, decline, logged, rate
from tests.support.staff import staff_client

pytestmark = pytest.mark.usefixtures("site")


def rating_form(client, action="handle"):
    fields = Page(client, RATINGS, state="all").html.css(".doubts input[type=hidden]")
    return {field.attributes["name"]: field.attributes["value"] for field in fields} | {"action": action}


def test_the_released_addresses_lead_to_it(admin_client, listed):
    feedback = complain()
    listed()

    for old in ("contentgap/?days=30", "feedback/", f"feedback/{feedback.pk}/change/"):
        page = Page(admin_client, f"/admin/observability/{old}")
        assert (page.text("h1"), page.text("blockquote")) == ("Review", "Out of date")


def test_each_turn_links_to_its_run(admin_client, listed):
    complain()
    listed()

    for url in (REVIEW, RATINGS):
        run = Page(admin_client, url).links(".doubts")[0]
        assert "Is it free?" in Page(admin_client, run).text("h1")


def test_visitors_text_stays_text(admin_client, listed):
    complain("<img src=question>", "<img src=note>", gaps=["<img src=gap>", "more"])
    (group,) = listed()

    for url in (REVIEW, RATINGS, f"{REVIEW}{group.number}/"):
        page = admin_client.get(url).text
        assert "&lt;img src=note&gt;" in page
        assert "&lt;img src=question&gt;" in page
        assert not any(f"<img src={what}" in page for what in ("note", "question", "gap"))


def test_a_large_group_shows_its_notes_first_and_has_a_page_with_every_turn(admin_client, listed):
    complain("Kubernetes?")
    decline(*["Kubernetes?"] * 6)

    assert listed()[0].turns[0].note == "Out of date"
    whole = Page(admin_client, Page(admin_client, REVIEW).links(".doubts")[-1])
    assert len(whole.all(".doubts > li")) == 7


def test_filters_pick_whole_groups(sizes):
    complain("Kubernetes?")
    decline("Kubernetes?")
    decline("Terraform?", created_at=timezone.now() - timedelta(days=10))

    assert sizes(reason="rated_down") == sizes(days="7") == [("Kubernetes?", 2)]
    assert len(sizes(days="30")) == len(sizes(days="nonsense", reason="nonsense")) == 2


def test_chat_logs_and_feedback_each_need_their_permission(listed):
    complain()
    complain("Kubernetes?", outcome="declined")
    groups = listed()
    of_logs, of_feedback = staff_client("view_chatlog"), staff_client("view_feedback")

    page = Page(of_logs, REVIEW).text(".group")
    assert "Kubernetes?" in page
    assert not any(part in page for part in ("Is it free?", "Out of date", "rated down"))
    assert REVIEW in of_logs.get("/admin/").text
    page = Page(of_feedback, REVIEW).text()
    assert "Out of date" in page
    assert "Is it free?" not in page
    assert "Out of date" not in Page(of_feedback, RATINGS, q="free").text()
    refused = [
        of_logs.get(RATINGS),
        of_logs.post(REVIEW, {"dismiss": groups[0].id}),
        of_feedback.get(f"{REVIEW}{groups[0].number}/"),
        of_feedback.post(RATINGS, rating_form(of_feedback)),
        staff_client().get(REVIEW),
    ]
    assert {response.status_code for response in refused} == {403}


def test_praise_and_staffs_ratings_are_kept_under_ratings(admin_client):
    Feedback.objects.create(turn=logged("Why?"), rating="up", note="Good, but a link is broken")
    complain(scope="admin")

    assert Page(admin_client, RATINGS).all("blockquote") == ["Out of date", "Good, but a link is broken"]
    assert Page(admin_client, RATINGS, rating="up", q="link").all("blockquote") == [
        "Good, but a link is broken"
    ]


def test_a_handled_rating_leaves_both_lists_and_can_then_be_deleted(admin_client, listed):
    complain()
    listed()

    admin_client.post(RATINGS, rating_form(admin_client))

    assert listed() == Page(admin_client, RATINGS).all("blockquote") == []
    assert Page(admin_client, RATINGS, state="handled").all("blockquote") == ["Out of date"]
    admin_client.post(RATINGS, rating_form(admin_client, "delete"))
    assert not Feedback.objects.exists()


def test_mark_as_handled_hides_no_note_that_came_after_the_list(admin_client, visitor):
    trace_id = complain(note="").turn.trace_id
    form = rating_form(admin_client)
    rate(visitor, trace_id, note="Too vague")

    page = admin_client.post(RATINGS, form, follow=True).text

    assert "has changed since the list was loaded" in page
    assert "Too vague" in page


@pytest.mark.parametrize("url", [REVIEW, RATINGS])
def test_more_turns_take_no_more_queries(admin_client, listed, django_assert_num_queries, url):
    complain()
    listed()
    with CaptureQueriesContext(connection) as first:
        admin_client.get(url)
    expected = len(first)
    for subject in ("Kubernetes", "Terraform", "Ansible", "Ansible"):
        complain(subject)
    listed()

    with django_assert_num_queries(expected):
        admin_client.get(url)
