from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support.logs import logged
from tests.support.staff import staff_client

GAPS = "/admin/observability/contentgap/"
pytestmark = pytest.mark.usefixtures("site")


def decline(*questions, **fields):
    for question in questions:
        logged(question, outcome="declined", **fields)


@pytest.fixture
def topics(admin_client):
    return lambda **query: [(t.name, t.asked) for t in admin_client.get(GAPS, query).context["topics"]]


def test_a_question_that_the_site_declines_becomes_a_gap(visitor, topics):
    visitor.ask("Kubernetes?")
    visitor.ask("What is an ETF?")

    assert topics() == [("Kubernetes", 1)]


def test_wordings_of_one_topic_are_grouped_most_asked_first(topics):
    decline(
        "How do I use Kubernetes?", "How do I use Kubernetes?", "kubernetes helm charts", "Kubernetes 怎麼裝"
    )
    decline("房貸利率怎麼算？", "房貸利率怎麼算？", "请问房贷可以提前还吗")
    decline("What is a mortgage?", "Do you explain mortgages?")
    decline("How do I use Terraform?", "Hello!", "謝謝")

    assert topics() == [("Kubernetes", 4), ("房貸", 3), ("mortgages", 2), ("Terraform", 1)]


def test_the_sites_own_subject_does_not_join_unrelated_questions(topics):
    decline("ETF inheritance?", "Inheritance of an ETF", "Which broker for ETFs?")

    assert topics() == [("Inheritance ETF", 2), ("broker ETFs", 1)]


def test_coverage_gaps_count_once_for_each_turn(topics):
    logged("ETF fees and tax?", gaps=["tax rates", "tax forms"])
    decline("Taxes?")

    assert topics() == [("Taxes", 2)]


def test_a_follow_up_counts_under_its_standalone_question(topics):
    decline("And that one?", standalone_question="What is Terraform?")

    assert topics() == [("Terraform", 1)]


def test_only_visitors_questions_in_the_period_count(topics):
    decline("Kubernetes?", scope="admin")
    decline("Kubernetes?", scope="eval")
    decline("Terraform?", created_at=timezone.now() - timedelta(days=10))

    assert topics(days="7") == []
    assert topics(days="30") == topics(days="nonsense") == [("Terraform", 1)]


def test_gaps_are_shown_as_text_to_those_who_may_read_chat_logs():
    decline("<img src=question>")
    reader = staff_client("view_chatlog")

    assert "&lt;img src=question&gt;" in reader.get(GAPS).text
    assert GAPS in reader.get("/admin/").text
    assert staff_client("view_feedback").get(GAPS).status_code == 403


def test_the_page_says_when_it_counts_only_the_latest_turns(admin_client, topics, monkeypatch):
    monkeypatch.setattr("observability.gaps.wordings.MAX_TURNS", 2)
    decline("Terraform?", "Kubernetes?", "Kubernetes?")

    assert topics() == [("Kubernetes", 2)]
    assert "counts 2 of the latest turns" in admin_client.get(GAPS).text
