"""Real messages through Apprise, and what remembers them."""

import errno
import io
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from askai import doctor
from observability.alerts import conditions, watch
from observability.alerts.destinations import DeliveryError
from observability.models import AlertLedger
from tests.support.installation import Installation, until
from tests.support.receiver import SECRET


def look(*moments):
    """Each look is by a process that has just started."""
    for now in moments:
        watch.look_at_site(watch.of_site(), now)


def test_a_revoked_key_is_told_once_with_a_link_and_no_secret_or_visitors_words(
    site, visitor, with_model, receiver, server, caplog
):
    with_model.script(writer=[401])
    refused = visitor.ask("What is an ETF?")
    receiver.status = 503
    look(0, 10)
    assert "Alert URL 1 (json://) answered HTTP 503." in caplog.text
    waiting = AlertLedger.read().decode()

    receiver.status = 200
    look(20, 30, 40)
    visitor.ask("What is an ETF?")
    look(50, 80, 90, 100)

    assert receiver.kinds == ["failure", "success"]
    assert receiver.messages[0]["title"] == "Ask AI: The provider refuses the key for scripted."
    for message in receiver.messages:
        assert f"{server}/admin/chat/chatlog/{refused.log.pk}/change/" in message["message"]
    for text in (str(receiver.messages), waiting, caplog.text):
        assert not [word for word in ("ETF", SECRET, "sk-test-secret") if word in text]
    assert caplog.text.count("Alert provider_key") == caplog.text.count("Recovered provider_key") == 1


def test_machines_that_look_together_tell_once(site, receiver):
    site.source.error = "It is gone."
    site.source.save()
    look(0)
    together = threading.Barrier(4)

    def machine(_):
        together.wait()
        look(10)
        connection.close()

    with ThreadPoolExecutor(4) as machines:
        list(machines.map(machine, range(4)))
    assert receiver.kinds == ["failure"]


def test_a_ledger_that_is_damaged_and_cannot_be_stored_still_tells_once(receiver, disk):
    def full(data):
        raise OSError(errno.ENOSPC, "No space left on device")

    machine = watch.Watch({"disk": conditions.disk}, lambda: b'{"entries": {"\xff', full)
    disk(used=1000, free=0)
    for now in range(0, 100, 10):
        machine.look(now)
    assert receiver.kinds == ["failure"]


@pytest.mark.timeout(400)  # It waits out the real deadlines.
def test_a_frozen_postgres_is_told_once_across_processes_and_restarts(receiver, models, tmp_path):
    variables = {"ASKAI_EMBEDDING_MODEL": "scripted", "ASKAI_EMBEDDING_BASE_URL": models.url}
    with Installation(tmp_path / "home", ASKAI_ALERT_URLS=receiver.url, **variables) as askai:
        askai.run("config", "reranker_enabled=false")
        webs = [askai.start("web", "--port", "0") for _ in range(2)]
        ledger = askai.home / "alerts.json"
        until(lambda: ledger.exists() and ledger.stat().st_size)
        frozen = askai.processes("postgres -D") + askai.processes("postgres: ")
        try:
            for process in frozen:
                process.suspend()
            until(lambda: receiver.messages and '"outbox":[]' in ledger.read_text(), 120)
        finally:
            for process in frozen:
                process.resume()
        assert receiver.kinds == ["failure"]

        askai.start("web", "--port", "0")
        for web in webs:
            web.kill()
        until(lambda: len(receiver.messages) > 1, 100)
        assert receiver.kinds == ["failure", "success"]
        assert SECRET not in askai.output() + ledger.read_text()


def test_a_server_that_cannot_start_for_want_of_postgres_tells_once(receiver, tmp_path):
    absent = f"postgres:///askai?host={tmp_path}"
    with Installation(tmp_path / "home", ASKAI_ALERT_URLS=receiver.url, DATABASE_URL=absent) as askai:
        assert {askai.run("web", "--port", "0", check=False).returncode for _ in range(3)} == {2}
    assert receiver.kinds == ["failure"]


def test_a_test_alert_says_how_each_url_fared_and_shows_none(receiver, settings):
    settings.ASKAI_ALERT_URLS = [f"nonsense://{SECRET}", receiver.url]
    output = io.StringIO()
    with pytest.raises(CommandError, match="1 of 2"):
        call_command("test_alert", stdout=output, stderr=output)

    assert output.getvalue().splitlines() == [
        "Alert URL 1 (nonsense://) is not a URL that Apprise can use.",
        "Alert URL 2 (json://) took the message.",
    ]
    assert receiver.kinds == ["info"]


def test_doctor_checks_the_urls_and_sends_nothing(receiver, settings):
    assert doctor.alert_urls().startswith("1 that Apprise can use")
    assert not receiver.messages
    settings.ASKAI_ALERT_URLS = [SECRET]
    with pytest.raises(DeliveryError, match=r"^Alert URL 1 is not a URL"):
        doctor.alert_urls()
