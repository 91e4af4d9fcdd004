import pytest

from chat.corpus.index import store
from chat.runtime import loop
from observability.models import Feedback
from observability.tasks import review_turns
from tests.support import logs

REVIEW = "/admin/observability/review/"
RATINGS = f"{REVIEW}ratings/"


def logged(question, **fields):
    """On today's index, so that there is nothing to recheck."""
    return logs.logged(question, index_version=loop.wait(store.version()), **fields)


def decline(*questions, **fields):
    return [logged(question, outcome="declined", **fields) for question in questions]


def complain(question="Is it free?", note="Out of date", **fields):
    return Feedback.objects.create(turn=logged(question, answer="It is.", **fields), rating="down", note=note)


def rate(visitor, trace_id, rating="down", **note):
    visitor.http.post(
        "/api/feedback", json={"trace_id": trace_id, "rating": rating, **note}
    ).raise_for_status()


@pytest.fixture
def listed(admin_client, site):
    """The page's groups, once the worker has had its turn."""

    def groups(**query):
        review_turns()
        return admin_client.get(REVIEW, query).context["groups"]

    return groups


@pytest.fixture
def sizes(listed):
    return lambda **query: [(group.subject, group.visitors) for group in listed(**query)]
