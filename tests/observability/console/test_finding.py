import uuid

import pytest

from chat.models import Thread
from observability import lookup
from observability.models import Feedback
from tests.observability.console.pages import Page, url_of
from tests.support.logs import logged
from tests.support.staff import staff_client


def found(client, text):
    return Page(client, "/admin/find/", q=text).all("#result_list .question")


def test_an_id_in_the_search_box_goes_straight_to_its_page(admin_client):
    turn = logged("Why?")
    wanted = {f" {turn.trace_id} ": turn, str(turn.pk).upper(): turn}
    wanted |= dict.fromkeys((turn.thread.name, turn.thread_id.hex), turn.thread)

    for text, row in wanted.items():
        assert admin_client.get("/admin/find/", {"q": text}).url == url_of(row)


def test_words_the_start_of_a_trace_id_or_a_shared_thread_id_list_the_runs(admin_client):
    fees, courses = logged("What are an ETF's fees, in %?"), logged("有哪些課程文章")

    assert found(admin_client, "FEES etf's") == found(admin_client, "% AN") == [fees.question]
    assert found(admin_client, "課程") == found(admin_client, courses.trace_id[:8]) == [courses.question]
    assert found(admin_client, "thread") == [courses.question, fees.question]
    assert found(admin_client, "fees " * 500 + "x") == [fees.question]
    assert found(admin_client, "_") == []


def test_the_list_shows_the_start_of_each_answer_as_plain_words(admin_client):
    logged(
        "How?", answer="Run **it**: [[1]](https://blog.example/a)\n\n- `up`\n- [down](https://blog.example/b)"
    )

    assert Page(admin_client, "/admin/chat/chatlog/").all(".excerpt") == ["Run it: up down"]


@pytest.mark.parametrize("name", ["chatlog", "thread", "checkpoint"])
def test_a_list_survives_what_it_cannot_search_for(name, admin_client):
    for query in ({"q": "a\0b"}, {"q": "'\"\\"}, {"cache_entry": "nonsense"}, {"p": "99"}):
        assert admin_client.get(f"/admin/chat/{name}/", query, follow=True).status_code == 200


def test_searching_needs_the_permission_for_chat_logs(db):
    assert staff_client().get("/admin/find/", {"q": logged("Why?").trace_id}).status_code == 403


def test_a_fork_does_not_make_an_id_ambiguous_but_another_visitor_does(db):
    original = Thread.objects.create(id=uuid.uuid4(), name="chat")
    fork = Thread.objects.create(id=uuid.uuid4(), name="chat", by_staff=True, forked_from=original)
    assert (lookup.find_thread("chat"), lookup.find_thread(fork.pk.hex)) == (original, fork)

    other = Thread.objects.create(id=uuid.uuid4(), name="chat")
    with pytest.raises(lookup.NotFoundError, match=f"(?s)Several.*{other.pk.hex}.*{original.pk.hex}"):
        lookup.find_thread("chat")


@pytest.mark.parametrize("name", ["unknown", "", "a\0b", "\udcff"])
def test_an_unknown_thread_is_said_to_be(name, db):
    with pytest.raises(lookup.NotFoundError, match="No thread"):
        lookup.find_thread(name)


@pytest.mark.parametrize(
    "copied", ["Ref {}", "Ref{}", "ref:\n{}", "編號 {}", "编号：{}", "It went wrong. Reference: {}", "“{}”."]
)
def test_a_reference_is_found_as_a_visitor_copies_it(copied, admin_client):
    turn, _ = logged("Why?"), logged("How?")

    assert admin_client.get("/admin/find/", {"q": copied.format(turn.trace_id)}).url == url_of(turn)
    assert found(admin_client, copied.format(f"{turn.trace_id[:9]}…")) == ["Why?"]
    assert lookup.find_turn(copied.format(turn.trace_id)) == turn


def test_a_rating_is_found_by_its_reference(admin_client):
    wanted, _ = (Feedback.objects.create(turn=logged(text), rating="down") for text in ("Why?", "How?"))

    page = Page(admin_client, "/admin/observability/review/ratings/", q=f"Ref {wanted.turn_id.hex}")

    assert page.all(".doubts li > a") == ["Why?"]


def test_a_few_digits_are_enough_after_the_widgets_word(admin_client):
    logged("Why?", id=uuid.UUID("8300" + "a" * 28))

    assert (found(admin_client, "Ref 8300…"), found(admin_client, "8300")) == (["Why?"], [])


@pytest.mark.parametrize("name", ["chat/chatlog", "chat/thread", "chat/checkpoint", "shadow/shadowrun"])
def test_every_list_of_turns_is_searched_in_the_same_ways(name, site, visitor, configure, admin_client):
    configure(shadow_mode_enabled=True, context_window_tokens=256, checkpoint_threshold_ratio=0)
    turn = visitor.ask("What is an ETF?").log
    visitor.ask("How do I install Docker?")

    for text in (turn.thread.name, turn.thread_id.hex[:8], f"Ref {turn.trace_id}", "etf what"):
        (row,) = Page(admin_client, f"/admin/{name}/", q=text).all("#result_list tbody tr")
        assert turn.question in row
