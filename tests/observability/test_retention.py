import uuid
from datetime import timedelta

import pytest
from django.contrib.admin.models import DELETION, LogEntry
from django.utils import timezone

from chat.models import ChatLog, Recording, Thread
from observability import retention
from observability.models import Export, Feedback
from observability.tasks import prune
from tests.support.logs import logged

pytestmark = pytest.mark.usefixtures("configure")


def aged(days):
    log = logged("A question", created_at=timezone.now() - timedelta(days=days, minutes=1))
    Thread.objects.filter(pk=log.thread_id).update(created_at=log.created_at)
    Recording.objects.create(turn=log, data={})
    return log


def test_recordings_and_logs_each_last_their_own_time(configure, monkeypatch):
    monkeypatch.setattr(retention, "BATCH_SIZE", 2)
    configure(recording_retention_days=7, log_retention_days=20)
    fresh, unrecorded, expired = aged(6), aged(7), [aged(20) for _ in range(5)]
    Feedback.objects.create(turn=expired[0], rating="down")
    prune()

    assert set(ChatLog.objects.all()) == {fresh, unrecorded}
    assert set(Thread.objects.all()) == {fresh.thread, unrecorded.thread}
    assert Recording.objects.get().turn == fresh
    assert not Feedback.objects.exists()


def test_a_recording_is_kept_for_work_that_needs_it_but_a_log_goes_with_a_warning(caplog):
    waiting, expired = aged(40), aged(400)
    Export.objects.bulk_create([Export(turn=waiting), Export(turn=expired)])
    prune()

    assert Recording.objects.get().turn == Export.objects.get().turn == waiting
    assert "Pruning 1 chat logs that still waited for export to Langfuse" in caplog.messages


def test_a_thread_goes_on_after_its_first_turns_have_expired(site, visitor):
    first, second = (visitor.ask(text, "long") for text in ("What is an ETF?", "What is sourdough?"))
    long_ago = timezone.now() - timedelta(days=400)
    Thread.objects.update(created_at=long_ago)
    ChatLog.objects.filter(pk=first.trace_id).update(created_at=long_ago)
    prune()

    assert visitor.ask("How do I install Docker?", "long").log.input_turns == [second.trace_id]


def test_a_live_fork_outlasts_its_original_but_what_it_inherited_does_not():
    original, turn = aged(400), aged(1)
    Thread.objects.filter(pk=turn.thread_id).update(
        forked_from=original.thread, inherited={"summary": ["Old"]}, created_at=original.created_at
    )
    prune()

    assert ChatLog.objects.get() == turn
    assert Thread.objects.get(pk=turn.thread_id).inherited is None


def test_old_admin_notes_go_if_they_are_about_conversations(admin_user):
    for row in (Thread(id=uuid.uuid4(), name="secret"), admin_user):
        LogEntry.objects.log_actions(admin_user.pk, [row], DELETION)
    LogEntry.objects.update(action_time=timezone.now() - timedelta(days=400))
    prune()

    assert LogEntry.objects.get().object_repr == str(admin_user)
