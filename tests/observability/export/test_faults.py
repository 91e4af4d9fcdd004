import os
import socket
import subprocess
import sys
from collections import Counter
from datetime import timedelta

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from askai import doctor
from chat.models import Recording, Step
from observability.export import batches, client, outbox, sender
from observability.models import Export, Feedback
from observability.tasks import export_to_langfuse as export
from tests.support.chat import eventually
from tests.support.langfuse import Fault
from tests.support.logs import logged
from tests.support.staff import staff_client

JUDGED = {"confidence": 0.9, "answer_relevance": 0.9, "intent_alignment": 0.9, "drift_detected": False}
STEP = {"position": 0, "name": "Planner", "status": "completed", "mapping": "mapped"}


def queued(count, question="A question", **fields):
    """Turns of two spans and four scores each."""
    logs = [logged(question, **JUDGED, **fields) for _ in range(count)]
    Step.objects.bulk_create(Step(turn=log, start_ms=0, duration_ms=1, **STEP) for log in logs)
    Export.objects.bulk_create(Export(turn=log) for log in logs)
    return logs


def later(sweeps=1):
    """Sweep as if every wait were over."""
    for _ in range(sweeps):
        Export.objects.update(not_before=None)
        for lane in sender.LANES:
            lane.paused_until = 0
        export()


def assert_arrived_once(langfuse, logs):
    assert Counter(span.trace_id for span in langfuse.spans) == {log.trace_id: 2 for log in logs}
    assert len({span.id for span in langfuse.spans}) == 2 * len(logs)
    assert all(len(langfuse.scores_of(log.trace_id)) == 4 for log in logs)


def test_a_backlog_goes_in_batches(langfuse):
    logs = queued(sender.BATCH_SIZE + 1)
    export()

    assert_arrived_once(langfuse, logs)
    assert Counter(langfuse.requests) == {"traces": 2, "scores": 2}


@pytest.mark.parametrize("endpoint", ["traces", "scores"])
@pytest.mark.parametrize(
    "fault",
    [Fault(429), Fault(403), Fault(500), Fault(500, stores=True), Fault(), Fault(stores=True)],
    ids=repr,
)
def test_after_any_failure_everything_arrives_once(langfuse, monkeypatch, endpoint, fault):
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 10 if fault.status else 0.3)
    logs = queued(9)
    langfuse.faults[endpoint].append(fault)
    export()
    assert Export.objects.exclude(error="").count() == 9

    eventually(lambda: later() or not Export.objects.exists())
    assert_arrived_once(langfuse, logs)


def test_a_refused_connection_leaves_nothing_in_doubt(langfuse, settings):
    logs = queued(3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings.LANGFUSE_BASE_URL = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        later(3)
    settings.LANGFUSE_BASE_URL = langfuse.url
    later()

    assert_arrived_once(langfuse, logs)
    assert "observations" not in langfuse.requests


def test_retry_after_is_obeyed(langfuse, monkeypatch):
    monkeypatch.setattr(sender, "MAX_PAUSE_SECONDS", 0)
    queued(3)
    langfuse.faults["traces"].extend([Fault(429), Fault(429, headers={"Retry-After": "200"})])
    for _ in range(3):
        export()

    assert langfuse.requests == ["traces", "traces"]


def test_only_missing_spans_are_sent_again_and_only_once_langfuse_has_had_time(langfuse):
    logs = queued(2)
    langfuse.faults["traces"].append(Fault(502, stores=True))
    export()
    export()
    assert langfuse.requests == ["traces"]

    langfuse.spans.pop()
    langfuse.faults["traces"].append(Fault(429))  # This must not be taken to mean that none had arrived.
    later(2)
    assert_arrived_once(langfuse, logs)


def test_traces_in_doubt_wait_for_a_read_without_holding_up_new_ones(langfuse):
    old = queued(2)
    langfuse.faults["traces"].append(Fault(500, stores=True))
    langfuse.faults["observations"].append(Fault(429))
    export()
    new = queued(2)
    later()
    assert set(Export.objects.values_list("turn", flat=True)) == {log.id for log in old}

    later()
    assert_arrived_once(langfuse, old + new)


def test_a_killed_worker_loses_and_doubles_nothing(langfuse, settings):
    logs = queued(3)
    langfuse.faults["traces"].append(Fault(stores=True))
    script = f"""
import django
from django.conf import settings
settings.DATABASES["default"]["NAME"] = {connection.settings_dict["NAME"]!r}
django.setup()
from observability.tasks import export_to_langfuse
export_to_langfuse()
"""
    variables = {name: getattr(settings, name) for name in outbox.VARIABLES}
    environment = os.environ | variables | {"DJANGO_SETTINGS_MODULE": "askai.settings"}
    with subprocess.Popen([sys.executable, "-c", script], env=environment) as worker:
        try:
            eventually(lambda: langfuse.spans, 60)
            later()
            assert langfuse.requests == ["traces"], "a second worker must keep out"
        finally:
            worker.kill()

    eventually(lambda: later() or not Export.objects.exists())
    assert_arrived_once(langfuse, logs)


@pytest.mark.parametrize("status", [400, 413, 500])
def test_a_poison_span_holds_up_no_other_and_is_not_lost(langfuse, status):
    before, bad, after = queued(5), queued(1, "poison"), queued(5)
    langfuse.poison["poison"] = status
    later(8)
    assert_arrived_once(langfuse, before + after)
    assert Export.objects.get().error.startswith(f"HTTP {status}")

    langfuse.poison.clear()
    later()
    assert_arrived_once(langfuse, before + bad + after)


def test_a_score_rejected_in_a_207_is_kept_and_the_others_arrive(langfuse):
    logs = queued(4)
    for log, note in zip(logs, ["a", "poison", "b", "c"], strict=True):
        Feedback.objects.create(turn=log, rating="down", note=note)
    langfuse.poison["poison"] = 207
    later(2)

    assert [len(langfuse.scores_of(log.trace_id)) for log in logs] == [5, 4, 5, 5]
    assert list(Export.objects.values_list("turn", "stuck", "error")) == [
        (logs[1].id, True, "HTTP 207: Bad score.")
    ]


def test_an_unreadable_recording_holds_up_no_other(langfuse):
    bad, *good = queued(3)
    Recording.objects.create(turn=bad, data={"model_calls": [{}]})
    export()

    assert_arrived_once(langfuse, good)
    assert Export.objects.get().stuck


def test_large_turns_are_split_between_requests_that_fit(langfuse):
    logs = queued(40, answer="長" * 50_000)
    export()

    assert_arrived_once(langfuse, logs)
    assert 2 <= langfuse.requests.count("traces") <= 3


def test_trying_again_counts_and_hastens_an_export_that_only_waits(langfuse):
    logs = queued(1)
    Export.objects.update(attempts=1, error="HTTP 503", not_before=timezone.now() + timedelta(hours=1))
    retry = {"action": "retry", "_selected_action": Export.objects.get().pk}
    staff, url = staff_client("change_export"), reverse("admin:observability_export_changelist")

    assert "again in a moment: 1." in staff.post(url, retry, follow=True).text
    export()
    assert_arrived_once(langfuse, logs)
    assert "no longer wait" in staff.post(url, retry, follow=True).text


def test_staff_see_what_is_stuck_and_can_send_it_again(langfuse):
    logs = queued(1, "poison")
    langfuse.poison["poison"] = 400
    export()
    langfuse.poison.clear()
    url = reverse("admin:observability_export_changelist")
    retry = {"action": "retry", "_selected_action": Export.objects.get().pk}

    reader = staff_client("view_export")
    assert "HTTP 400" in reader.get(url).text
    reader.post(url, retry)
    assert Export.objects.get().not_before
    staff_client("change_export").post(url, retry)
    export()
    assert_arrived_once(langfuse, logs)


def test_the_doctor_tries_the_keys(langfuse, settings):
    check = doctor.CHECKS["Langfuse"]
    assert check().startswith("accepted the keys")
    settings.LANGFUSE_SECRET_KEY = "sk-lf-wrong"
    with pytest.raises(client.LangfuseError, match=r"HTTP 401.*Invalid credentials"):
        check()
    settings.LANGFUSE_SECRET_KEY = ""
    with pytest.raises(ImproperlyConfigured, match="without LANGFUSE_SECRET_KEY"):
        check()


def test_an_older_server_gets_its_scores_one_at_a_time(langfuse):
    langfuse.version = "4.16.0"
    logs = queued(2)
    export()
    logs += queued(1)
    export()

    assert_arrived_once(langfuse, logs)
    assert (langfuse.requests.count("scores"), Export.objects.count()) == (1 + 3 * 4, 0)
    assert "Langfuse 4.16.0, which may take only one score" in doctor.CHECKS["Langfuse"]()


def test_the_doctor_fails_a_server_that_is_too_old_or_rejects_exports(langfuse):
    check = doctor.CHECKS["Langfuse"]
    langfuse.faults["health"].append(Fault(404))
    langfuse.faults["traces"].append(Fault(404))
    with pytest.raises(ImproperlyConfigured, match=r"no tracing API.*Langfuse 4 or later"):
        check()

    queued(1)
    langfuse.poison["NUMERIC"] = 400
    export()
    with pytest.raises(
        ImproperlyConfigured, match=r"1 exports are stuck, the first \(scores\) with HTTP 400"
    ):
        check()

    langfuse.version = "3.120.0"
    with pytest.raises(ImproperlyConfigured, match=r"Langfuse 3\.120\.0.*Langfuse 4 or later"):
        check()


@pytest.mark.parametrize(("status", "days", "tries"), [(400, 0, batches.MAX_REJECTIONS), (404, 8, 1)])
def test_what_cannot_succeed_is_given_up_until_staff_ask_again(langfuse, status, days, tries):
    logs = queued(1, "poison")
    Export.objects.update(queued_at=timezone.now() - timedelta(days=days))
    langfuse.poison["poison"] = status
    later(batches.MAX_REJECTIONS + 3)
    assert len(langfuse.requests) == tries

    langfuse.poison.clear()
    staff, url = staff_client("change_export"), reverse("admin:observability_export_changelist")
    assert '<td class="field-state">Given up' in staff.get(url).text
    staff.post(url, {"action": "retry", "_selected_action": Export.objects.get().pk})
    later()
    assert_arrived_once(langfuse, logs)


@pytest.mark.parametrize("body", ["<html>Sign in</html>", '{"data": [{"id"', "", "[]", "null", '"ok"'])
def test_a_backlog_drains_in_whole_batches_after_a_spell_of_malformed_200s(langfuse, body):
    def spell(*endpoints):
        for endpoint in endpoints:
            langfuse.faults[endpoint].extend([Fault(200, stores=True, body=body)] * 50)
        later(6)
        langfuse.faults.clear()

    logs = queued(20)
    spell("traces", "observations", "scores")
    logs += queued(20)
    spell("scores")
    assert Export.objects.count() == 40
    langfuse.requests.clear()
    later()

    assert_arrived_once(langfuse, logs)
    assert (langfuse.requests, Export.objects.count()) == (["scores"], 0)
