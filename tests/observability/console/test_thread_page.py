from django.db import connection
from django.test.utils import CaptureQueriesContext

from chat.models import ChatLog
from observability.admin import threads
from observability.models import Feedback
from tests.observability.console.pages import Page, url_of
from tests.support.logs import logged
from tests.support.staff import staff_client


def test_turns_are_in_order_with_hits_checkpoints_and_feedback_in_place(
    retried, visitor, configure, admin_client
):
    hit = visitor.ask("What is an ETF?", "chat-2").log
    configure(checkpoint_threshold_ratio=0)
    folded = visitor.ask("How do I bake sourdough?", "chat-2").log
    last = visitor.ask("How do I install Docker?", "chat-2").log
    Feedback.objects.create(turn=last, rating="down", note="Too short")

    first, second, third = Page(admin_client, hit.thread).all(".turns > li")

    assert "retrieval did not run" in first
    assert "Checkpoint" not in first
    assert second.startswith("2 How do I bake sourdough?")
    assert "Checkpoint" in second
    assert "Too short" in third
    assert str(folded.checkpoint) in Page(admin_client, last).text("#history")
    assert "Checkpoint, at" not in Page(staff_client("view_chatlog", "view_thread"), hit.thread).text()


def test_a_fork_and_its_original_link_to_each_other(retried, staff, admin_client):
    fork = staff.ask("And its fees?", "chat-1").log.thread

    assert url_of(retried.thread) in Page(admin_client, fork).links(".notice")
    assert url_of(fork) in Page(admin_client, retried.thread).links("aside")


def test_a_thread_needs_the_permission_for_its_logs_too(db):
    thread = logged("Why?").thread

    for client in (staff_client("view_thread"), staff_client("view_chatlog")):
        assert client.get(url_of(thread)).status_code == 403
        assert client.get("/admin/chat/thread/").status_code == 403


def test_a_run_links_to_its_own_page_of_a_long_thread(admin_client, monkeypatch):
    monkeypatch.setattr(threads, "TURNS_A_PAGE", 2)
    turns = [logged(f"Question {n}") for n in range(5)]
    ChatLog.objects.update(thread=turns[0].thread)

    link = Page(admin_client, turns[3]).links("aside")[0]

    assert Page(admin_client, link.partition("#")[0]).all(".turns .question") == ["Question 2", "Question 3"]


def test_no_page_makes_more_queries_for_more_turns(retried, visitor, configure, admin_client):
    configure(checkpoint_threshold_ratio=0)
    lists = [f"/admin/chat/{name}/" for name in ("chatlog", "thread", "checkpoint")]

    def queries_after(*threads):
        for thread in threads:
            turn = visitor.ask("How do I bake sourdough?", thread).log
            Feedback.objects.create(turn=turn, rating="up")
        with CaptureQueriesContext(connection) as captured:
            for where in ("/admin/", "/api/runs", retried, retried.thread, *lists):
                Page(admin_client, where)
        return len(captured)

    assert queries_after("chat-1") >= queries_after("chat-1", "chat-1", "other", "another")
