"""Each condition, as it shows on the overview, in `doctor` and in `/metrics`."""

import io
import re
from contextlib import contextmanager, suppress
from datetime import timedelta

import httpx
import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from askai import doctor, health
from chat.corpus.ingest.reconcile import Reconciler
from chat.models import ChatLog, Counter, Recording, Thread
from chat.runtime import db, loop
from chat.turn import limits
from observability import tasks
from observability.alerts import conditions
from observability.models import Export, Fix, Silence
from shadow.models import SavedCase, SavedDataset
from tests.observability.console.pages import Page
from tests.support.logs import logged

pytestmark = pytest.mark.usefixtures("site", "with_model")


@pytest.fixture
def broken(admin_client, settings, monkeypatch):
    """Returns the broken conditions' names, once every place that shows them is seen to agree."""
    settings.ASKAI_METRICS_TOKEN = "token"
    titles = {doctor._title(name): name for name in conditions.every()}
    monkeypatch.setattr(doctor, "CHECKS", {title: doctor.CHECKS[title] for title in titles})

    def names():
        scraped = admin_client.get("/metrics", headers={"Authorization": "Bearer token"}).text
        in_metrics = re.findall(r'askai_alert{condition="(\w+)"} 1', scraped)
        with suppress(CommandError):
            call_command("doctor", stdout=(output := io.StringIO()))
        failed = re.findall(r"FAILED +(.+?) +AlertError: (.*)", output.getvalue())
        assert [titles[title] for title, _ in failed] == in_metrics
        overview = Page(admin_client, "/admin/")
        for headline, (_, line) in zip(overview.all(".notice.warning strong"), failed, strict=True):
            assert line.startswith(headline)
        for link in set(overview.links(".notice")) - {"/healthz"}:
            assert admin_client.get(link, follow=True).status_code == 200
        return in_metrics

    assert names() == []
    return names


def test_a_refused_key_stands_until_the_model_answers_again(broken, visitor, with_model):
    visitor.ask("What is an ETF?")
    with_model.script(writer=[401] * 6 + [500] * 2)
    for _ in range(7):
        visitor.ask("How do I install Docker?")
    assert visitor.ask("What is an ETF?").cached
    assert visitor.ask("Thanks!").outcome == "small_talk"
    assert broken() == ["provider_key"]

    assert visitor.ask("How do I install Docker?").outcome == "answered"
    assert broken() == []


def test_a_refused_key_is_told_though_the_fallback_answers_and_not_once_the_model_is_replaced(
    broken, visitor, with_model, configure
):
    configure(fallback_model="spare")
    with_model.script(writer=[403], critic=[403])
    assert visitor.ask("What is an ETF?").outcome == "answered"
    assert broken() == ["provider_key"]

    configure(model="spare")
    assert broken() == []


def test_an_embedding_server_can_refuse_its_key_too(broken, visitor, with_model):
    with_model.embedding_status = 401
    visitor.ask("What is an ETF?")
    assert broken() == ["provider_key"]

    with_model.embedding_status = 200
    visitor.ask("How do I install Docker?")
    assert broken() == []


def test_five_degraded_answers_are_many_until_five_in_a_row_are_not(broken):
    logged("An evaluation", outcome="degraded", scope="eval")
    logged("Long ago", outcome="degraded", created_at=timezone.now() - timedelta(days=2))
    for outcome in ["degraded", "answered"] * 4:
        logged("A question", outcome=outcome)
    assert broken() == []

    logged("A question", status="failed", outcome="")
    for _ in range(4):
        logged("A question")
    assert broken() == ["degraded_answers"]

    logged("A question")
    assert broken() == []


def test_a_source_that_fails_to_sync(broken, tmp_path, monkeypatch):
    (page := tmp_path / "tea.md").write_text("# Tea\n\nSteep green tea for two minutes.")
    call_command("ingest", tmp_path, "--no-wait")
    page.rename(hidden := tmp_path / ".hidden")
    with pytest.raises(CommandError):
        call_command("ingest", tmp_path, "--no-wait")
    assert broken() == ["source_sync"]

    def finish(reconciler, finish=Reconciler._finish):
        assert broken() == ["source_sync"]  # A sync that is under way may yet fail.
        finish(reconciler)

    monkeypatch.setattr(Reconciler, "_finish", finish)
    hidden.rename(page)
    page.write_text("# Tea\n\nSteep black tea for four minutes.")
    call_command("ingest", tmp_path, "--no-wait")
    assert broken() == []


def test_a_budget_that_is_nearly_spent_and_then_spent_is_one_condition(broken, configure, visitor):
    configure(daily_token_budget=100_000)
    Counter.objects.create(name="tokens", period=limits.today(), used=79_999)
    assert broken() == []

    Counter.objects.update(used=80_000)
    assert broken() == ["budget"]

    Counter.objects.update(used=100_000)
    assert {visitor.ask("What is an ETF?").outcome for _ in range(5)} == {"degraded"}
    assert broken() == ["budget"]

    configure(daily_token_budget=0)
    assert broken() == []


def test_a_broken_fix(broken, visitor, site):
    call_command("fix", visitor.ask("What is an ETF?").trace_id, "--page", "Baking sourdough", "--yes")
    site.delete("sourdough")
    tasks.check_fixes()
    assert broken() == ["fixes"]

    call_command("fixes", "--undo", Fix.objects.get().pk)
    assert broken() == []


def test_a_case_that_passed_and_now_fails(broken, site, tmp_path):
    def evaluate():
        with suppress(SystemExit):
            call_command("evaluate", "kept", "--out", tmp_path)

    dataset = SavedDataset.objects.create(name="kept")
    SavedCase.objects.create(dataset=dataset, question="How do I install Docker?", expected_pages=["docker"])
    evaluate()
    site.write("docker", "Installing Docker", "This page has moved.")
    site.write("moved", "How to install Docker", "To install Docker, run the Docker installer.")
    evaluate()
    assert broken() == ["cases"]

    site.delete("moved")
    site.write("docker", "Installing Docker", "Install Docker with the package manager.")
    evaluate()
    assert broken() == []


def test_work_that_waits_too_long(broken):
    Export.objects.create(turn=logged("A question"), queued_at=timezone.now() - timedelta(minutes=14))
    assert broken() == []

    Export.objects.update(queued_at=timezone.now() - timedelta(minutes=16))
    assert broken() == ["later_work"]


def test_a_silent_worker_is_timed_only_while_a_server_is_up(broken):
    period = timedelta(minutes=10)

    def after_a_day():
        Silence.objects.update(counted_at=timezone.now() - timedelta(days=1))
        for _machine in range(2):
            Silence.lengthen(period)
        tasks.quick_worker_lives()
        return broken()

    assert [after_a_day() for _ in range(3)] == [[], [], ["later_work"]]
    tasks.slow_worker_lives()
    assert broken() == []


@pytest.mark.parametrize(
    ("used", "free", "nearly_full"), [(900, 99, True), (900, 101, False), (900_000, 6000, False)]
)
def test_a_disk_that_is_nearly_full(broken, disk, used, free, nearly_full):
    disk(used, free)
    assert broken() == ["disk"] * nearly_full


@contextmanager
def fault(setup, undo):
    with connection.cursor() as cursor:
        try:
            cursor.execute(setup)
            loop.wait(db.close())
            health._recent_trial.forget()
            yield
        finally:
            cursor.execute(undo)
            loop.wait(db.close())


@pytest.mark.parametrize(
    ("setup", "undo"),
    [
        ("ALTER ROLE askai SET default_transaction_read_only = on", "ALTER ROLE askai RESET ALL"),
        (
            "ALTER TABLE chat_logs ADD CONSTRAINT never CHECK (false)",
            "ALTER TABLE chat_logs DROP CONSTRAINT never",
        ),
    ],
)
def test_health_fails_whenever_a_turn_cannot_be_stored(broken, server, visitor, setup, undo):
    with fault(setup, undo):
        assert visitor.ask("What is an ETF?").response.status_code == 503
        checked = httpx.get(f"{server}/healthz")
        assert (checked.status_code, checked.json()) == (503, {"status": "cannot store"})
        assert broken() == ["database"]

    assert httpx.get(f"{server}/healthz").status_code == 200
    assert [model.objects.count() for model in (Thread, ChatLog, Recording)] == [0, 0, 0]
