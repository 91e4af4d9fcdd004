import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from chat.providers import embedding
from observability.models import Doubt, Feedback
from observability.replay import rerun
from observability.review import clearing, rechecks
from tests.observability.review.conftest import REVIEW, complain, decline, rate

KUBERNETES = ("kubernetes", "Kubernetes", "Kubernetes runs containers on a cluster of machines.")
NEW_DOCKER = ("docker", "Installing Docker", "Install Docker with the convenience script.")


def command(*arguments):
    call_command("review", *arguments, stdout=(out := StringIO()))
    return out.getvalue()


@pytest.fixture
def dismiss(admin_client):
    return lambda group: admin_client.post(REVIEW, {"dismiss": group.id}, follow=True).text


@pytest.fixture
def reruns(monkeypatch):
    asked, real = [], rerun.changed
    monkeypatch.setattr(rerun, "changed", lambda given: asked.append(given.question) or real(given))
    return asked


def cleared_as(listed):
    return [turn.state for group in listed(cleared="") for turn in group.turns]


def test_a_dismissed_group_comes_back_with_only_its_new_visitors(listed, dismiss):
    decline("Kubernetes?", "Kubernetes?")
    assert "Dismissed 2 turns." in dismiss(*listed())
    assert listed() == []

    decline("Kubernetes?")

    assert [(group.visitors, group.came_back) for group in listed()] == [(1, True)]


def test_a_dismissal_can_be_put_back(listed, dismiss, admin_client):
    complain()
    dismiss(*listed())
    assert Feedback.objects.get().handled

    admin_client.post(REVIEW, {"put_back": listed(cleared="")[0].number})

    assert len(listed()) == 1
    assert not Feedback.objects.get().handled


@pytest.mark.parametrize("worker_ran_first", [True, False])
@pytest.mark.parametrize("same_turn", [True, False])
def test_dismissing_hides_no_note_that_came_after_the_list(
    visitor, listed, dismiss, same_turn, worker_ran_first
):
    trace_id = visitor.ask("What is an ETF?").trace_id
    rate(visitor, trace_id)
    (seen,) = listed()
    rate(visitor, trace_id if same_turn else visitor.ask("What is an ETF?").trace_id, note="Too vague")
    if worker_ran_first:
        listed()

    dismiss(seen)

    assert [turn.note for group in listed() for turn in group.turns] == ["Too vague"]
    assert not Feedback.objects.get(note="Too vague").handled


def test_feedback_that_was_already_handled_starts_as_dismissed(listed):
    complain()
    Feedback.objects.update(handled=True)

    assert (listed(), cleared_as(listed)) == ([], ["dismissed"])


def test_a_declined_question_clears_once_the_site_answers_it(visitor, site, listed):
    visitor.ask("What is Kubernetes?")
    visitor.ask("What is Terraform?")
    assert len(listed()) == 2

    site.write(*KUBERNETES)

    assert [group.subject for group in listed()] == ["What is Terraform?"]
    assert cleared_as(listed) == ["answered"]


def test_a_complaint_clears_only_when_its_answer_changes(visitor, site, listed, admin_client):
    rate(visitor, visitor.ask("How do I install Docker?").trace_id, note="Out of date")
    site.write(*KUBERNETES)
    assert len(listed()) == 1

    site.write(*NEW_DOCKER)

    assert listed() == []
    page = admin_client.get(REVIEW, {"cleared": ""}).text
    assert "Its answer has changed. Nobody has checked" in page
    assert "Out of date" in page
    assert not Feedback.objects.get().handled


def test_with_a_model_a_recheck_calls_none_and_claims_no_answer(visitor, site, listed, with_model):
    visitor.ask("What is Kubernetes?")
    rate(visitor, visitor.ask("How do I install Docker?").trace_id)
    with_model.script(writer=[401])
    assert visitor.ask("How do I bake sourdough?").outcome == "degraded"
    site.write(*KUBERNETES)
    site.write(*NEW_DOCKER)
    with_model.calls.clear()

    still_open = {group.subject: group.turns[0].new_evidence for group in listed()}

    assert still_open == {"How do I install Docker?": True, "How do I bake sourdough?": False}
    assert cleared_as(listed) == ["found"]
    assert with_model.calls == []


def test_nothing_is_rerun_until_the_index_or_the_settings_move(visitor, site, listed, reruns, configure):
    visitor.ask("What is Terraform?")
    listed()
    assert reruns == []

    site.write(*KUBERNETES)
    listed(), listed()
    assert len(reruns) == 1
    configure(page_index_enabled=False)
    listed()
    assert len(reruns) == 2


def test_a_move_reruns_a_bounded_number_of_turns(site, listed, reruns, monkeypatch):
    monkeypatch.setattr(rechecks, "GROUPS", 1)
    monkeypatch.setattr(rechecks, "TURNS_OF_A_GROUP", 2)
    decline(*["Terraform?"] * 4, "Ansible?")
    site.write(*KUBERNETES)

    listed(), listed()

    assert reruns == ["Terraform?"] * 2


def test_a_rerun_in_which_search_failed_clears_nothing(visitor, site, listed, models):
    rate(visitor, visitor.ask("How do I install Docker?").trace_id)
    listed()
    site.write(*NEW_DOCKER)
    embedding.forget()
    models.embedding_status = 500

    assert len(listed()) == 1


def test_a_fix_mends_the_turns_whole_group_even_before_the_worker_has_seen_the_turn(listed):
    decline("Kubernetes?", "Terraform?")
    listed()
    (turn,) = decline("Kubernetes?")

    number = clearing.mend(turn, by="ada")

    assert [group.subject for group in listed()] == ["Terraform?"]
    assert cleared_as(listed) == ["mended", "mended"]
    assert clearing.put_back(number, Doubt.State.MENDED) == 2


def test_the_command_lists_and_dismisses_with_no_worker(site):
    turn = complain("Kubernetes?", "\x1b[2Jwrong").turn
    decline("Kubernetes?")

    (group,) = json.loads(command("--json"))["groups"]
    assert (group["visitors"], group["reasons"]) == (2, {"rated_down": 1, "declined": 1})
    assert all(part in command() for part in (group["id"], turn.trace_id, r"\x1b[2Jwrong"))
    decline("Kubernetes?")

    assert "Dismissed 2 turns. 1 came after the list was loaded" in command("--dismiss", group["id"])


@pytest.mark.parametrize(("given", "said"), [("moss", "looks like 12-3"), ("99999999-1", "No group has")])
def test_the_command_says_what_is_wrong_with_an_id(site, given, said):
    with pytest.raises(CommandError, match=said):
        command("--dismiss", given)
