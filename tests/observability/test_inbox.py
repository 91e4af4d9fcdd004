import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from observability.models import Feedback
from tests.support.logs import logged
from tests.support.staff import staff_client

INBOX = "/admin/observability/feedback/"
pytestmark = pytest.mark.django_db


def complain(question="Is it free?", note="Out of date"):
    return Feedback.objects.create(turn=logged(question, answer="It is."), rating="down", note=note)


def test_the_inbox_links_a_note_to_its_run_and_diagnosis(admin_client):
    run = f"/admin/chat/chatlog/{complain().turn_id}/change/"

    page = admin_client.get(INBOX).text

    assert all(part in page for part in ("Is it free?", "Out of date", f'"{run}"', f'"{run}#diagnosis"'))
    assert admin_client.get(run).status_code == 200


def test_visitors_text_stays_text(admin_client):
    feedback = complain("<img src=question>", "<img src=note>")

    for url in (INBOX, f"{INBOX}{feedback.pk}/change/"):
        page = admin_client.get(url).text
        assert "&lt;img src=note&gt;" in page
        assert "<img src=note" not in page
        assert "<img src=question" not in page


def test_handled_feedback_leaves_the_inbox(admin_client):
    admin_client.post(INBOX, {"action": "mark_handled", "_selected_action": complain().pk})

    assert "Out of date" not in admin_client.get(INBOX).text
    assert "Out of date" in admin_client.get(INBOX, {"state": "handled"}).text


def test_the_inbox_respects_permissions():
    feedback = complain()
    reader = staff_client("view_feedback")

    reader.post(INBOX, {"action": "mark_handled", "_selected_action": feedback.pk})

    page = reader.get(INBOX).text
    assert "Out of date" in page
    assert "Is it free?" not in page
    assert staff_client().get(INBOX).status_code == 403


def test_more_feedback_takes_no_more_queries(admin_client, django_assert_num_queries):
    complain()
    with CaptureQueriesContext(connection) as first:
        admin_client.get(INBOX)
    expected = len(first)
    for _ in range(5):
        complain()

    with django_assert_num_queries(expected):
        admin_client.get(INBOX)
