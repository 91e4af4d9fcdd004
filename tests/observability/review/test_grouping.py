import uuid
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from chat.models import ChatLog
from observability import retention
from observability.erasure import erase
from observability.models import Doubt, Review
from observability.review import filing
from observability.review.grouping import Groups
from observability.review.meaning import Meaning
from tests.observability.review.conftest import REVIEW, complain, decline, logged, rate
from tests.support.tables import tables_holding


def questions(groups):
    return [{turn.question for turn in group.turns} for group in groups]


def test_a_turn_leaves_grouping_to_the_worker(visitor, listed, admin_client):
    visitor.ask("Kubernetes?")
    visitor.ask("What is an ETF?")

    assert not Doubt.objects.exists()
    assert "1 more turn is waiting" in admin_client.get(REVIEW).text
    assert [(group.subject, group.reasons) for group in listed()] == [("Kubernetes?", {"declined": 1})]
    assert "waiting" not in admin_client.get(REVIEW).text


@pytest.mark.parametrize(
    ("fields", "reasons"),
    [
        ({"outcome": "degraded"}, ["degraded"]),
        ({"confidence": 0.62, "answer_relevance": 0.9}, ["barely_passed"]),
        ({"confidence": 0.9, "intent_alignment": 0.75}, ["barely_passed"]),
        ({"gaps": ["tax rates"]}, ["incomplete"]),
        ({"confidence": 0.7, "answer_relevance": 0.8, "intent_alignment": 0.8}, []),
        ({"outcome": "quoted"}, []),
    ],
)
def test_what_makes_a_turn_doubtful(listed, fields, reasons):
    logged("How are bonds taxed?", **fields)

    assert [reason for group in listed() for reason in group.reasons] == reasons


@pytest.mark.parametrize(("odds", "reasons"), [(0.2, {"barely_passed": 2}), (2.5, None), (None, None)])
def test_with_no_model_a_quote_that_search_was_unsure_of_barely_passed(visitor, listed, odds, reasons):
    recording = visitor.ask("How do I install Docker?").log.recording
    assert visitor.ask("How do I install Docker?").cached
    search = recording.data["searches"][-1]["reply"]
    assert search["odds"] > 0
    search["odds"] = odds
    recording.save()

    assert [group.reasons for group in listed()] == ([reasons] if reasons else [])


def test_small_talk_staff_and_evaluations_are_never_listed(listed):
    decline("Hello!", "謝謝")
    for scope in ("admin", "eval"):
        decline("Kubernetes?", scope=scope)
        complain(scope=scope)
    complain("Who are you?", outcome="small_talk")

    assert listed() == []


def test_groups_are_ranked_by_visitors_and_not_by_turns(sizes):
    decline(*["Terraform?"] * 3, visitor="one")
    decline("Kubernetes?", visitor="one")
    decline("Kubernetes?", visitor="two")

    assert sizes() == [("Kubernetes?", 2), ("Terraform?", 1)]


def test_behind_an_untrusted_proxy_each_thread_counts_as_a_visitor(sizes):
    decline("Kubernetes?", "Kubernetes?", visitor="proxy", address_unreliable=True)

    assert sizes() == [("Kubernetes?", 2)]


@pytest.mark.parametrize("embedding_status", [200, 500])
def test_a_shared_subject_joins_questions_and_a_shared_verb_does_not(listed, models, embedding_status):
    models.embedding_status = embedding_status
    moss = {"How do I get rid of moss?", "moss", "Why do I have moss?"}
    mortgages = {"房貸利率怎麼算？", "请问房贷利率"}
    decline(*sorted(moss), *sorted(mortgages), "How do I get rid of slugs?")
    decline("How do I build a shed?", "How do I build a pond?")

    assert questions(listed())[:2] == [moss, mortgages]
    assert [group.visitors for group in listed()] == [3, 2, 1, 1, 1]


def test_what_all_subjects_share_joins_none_and_a_popular_subject_stays_one():
    def question(subject, wording):
        vector = np.zeros(200, np.float32)
        vector[[0, 1 + subject, 100 + wording]] = np.sqrt([0.6, 0.25, 0.15])
        return Meaning(frozenset({f"word{wording}"}), vector)

    groups = Groups(100)
    for wording in range(80):
        groups.add(question(subject := wording if wording < 20 else 1, wording), subject)

    assert (groups.nearest(question(1, 90)), groups.nearest(question(50, 91))) == (1, None)


def test_questions_grouped_without_vectors_are_joined_by_later_ones(sizes, models):
    models.embedding_status = 500
    decline("Kubernetes?")
    sizes()
    models.embedding_status = 200
    decline("Kubernetes?")

    assert sizes() == [("Kubernetes?", 2)]


def test_the_sites_own_subject_does_not_join_unrelated_questions(listed, configure):
    configure(site_name="Quill Notes")
    decline("ETF inheritance?", "Inheritance of an ETF", "Quill Notes broker?", "Quill Notes pricing?")

    assert [group.visitors for group in listed()] == [2, 1, 1]


def test_a_follow_up_counts_under_its_standalone_question_and_a_gap_under_its_own_words(sizes):
    decline("And that one?", standalone_question="What is Terraform?")
    logged("Fees, and what else?", gaps=["Terraform"])

    assert [visitors for _, visitors in sizes()] == [2]


def test_a_question_asked_again_puts_the_first_turn_in_doubt(visitor, listed):
    thread, other = str(uuid.uuid4()), str(uuid.uuid4())
    first = visitor.ask("How do I install Docker?", thread)
    visitor.ask("installing Docker, how to install", thread)
    for question in ("What is an ETF?", "What is a leveraged ETF?", "How do I bake sourdough?"):
        visitor.ask(question, other)

    ((turn,),) = (group.turns for group in listed())
    assert (turn.trace_id, turn.reasons) == (first.trace_id, ["asked_again"])


def test_the_same_question_an_hour_later_is_no_sign(visitor, listed):
    thread = str(uuid.uuid4())
    first = visitor.ask("How do I install Docker?", thread)
    visitor.ask("How do I install Docker?", thread)
    ChatLog.objects.filter(pk=first.trace_id).update(created_at=timezone.now() - timedelta(hours=1))

    assert listed() == []


def test_a_rating_that_is_taken_back_leaves_the_list(visitor, listed):
    trace_id = visitor.ask("What is an ETF?").trace_id
    rate(visitor, trace_id)
    assert listed()[0].reasons == {"rated_down": 1}

    rate(visitor, trace_id, "up")
    assert listed() == []
    rate(visitor, trace_id)
    assert len(listed()) == 1
    rate(visitor, trace_id, None)
    assert listed() == []


def test_a_backlog_is_worked_off_in_batches(sizes, monkeypatch):
    monkeypatch.setattr(filing, "BATCH_SIZE", 2)
    decline(*["Kubernetes?"] * 5)

    assert sizes() == [("Kubernetes?", 5)]


def test_erasure_and_retention_leave_nothing_of_a_question(listed):
    (erased,) = decline("Kubernetes, asks Zebulon")
    decline("Kubernetes, asks Bob")
    decline("Quentin's question", created_at=timezone.now() - timedelta(days=400))
    listed()
    assert "doubts" in tables_holding("Zebulon") & tables_holding("Quentin")

    erase(erased.thread)
    retention.prune()

    assert tables_holding("Zebulon") == tables_holding("zebulon") == tables_holding("Quentin") == set()
    assert questions(listed()) == [{"Kubernetes, asks Bob"}]
    assert Review.objects.count() == 1
