import pytest

from chat.models import ChatLog
from observability.diagnosis.diagnose import diagnose
from observability.diagnosis.report import Cause
from observability.expectations import Expectation
from observability.review import signs
from shadow.models import ShadowRun


@pytest.fixture
def greeting(site, visitor, configure, small_talk):
    configure(shadow_mode_enabled=True)
    return visitor.ask("howdy stranger")


def test_small_talk_has_no_sources_and_no_shadow_run(greeting):
    assert (greeting.names, greeting.outcome) == (["token", "done"], "small_talk")
    assert not ShadowRun.objects.exists()


def test_small_talk_is_never_a_content_gap(greeting):
    ChatLog.objects.update(gaps=["who the stranger is"])

    assert not signs.unfiled().exists()
    assert diagnose(greeting.log, Expectation()).cause is Cause.UNDETERMINED


def test_the_console_counts_and_finds_small_talk(greeting, admin_client):
    assert 'data-kind="small_talk">small talk <b>1</b>' in admin_client.get("/admin/").text
    listed = admin_client.get("/admin/chat/chatlog/?outcome__exact=small_talk").text
    assert "howdy stranger" in listed
    assert 'data-kind="small_talk">small talk</span>' in listed
