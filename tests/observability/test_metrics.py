from datetime import timedelta

import httpx
import pytest
from django.core.management import call_command
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from chat.models import ChatLog
from observability.models import Export
from observability.tasks import prune
from tests.support.logs import logged

TOKEN = "a-long-random-token"


@pytest.fixture
def scrape(server, settings):
    """Returns a function that sums one metric's samples with the given labels."""
    settings.ASKAI_METRICS_TOKEN = TOKEN

    def total(name, **labels):
        response = http.get("/metrics").raise_for_status()
        samples = [s for family in text_string_to_metric_families(response.text) for s in family.samples]
        return sum(s.value for s in samples if s.name == name and s.labels.items() >= labels.items())

    with httpx.Client(base_url=server, headers={"Authorization": f"Bearer {TOKEN}"}, verify=False) as http:
        yield total


def ago(**time):
    return timezone.now() - timedelta(**time)


@pytest.mark.parametrize(
    ("token", "header"),
    [("", ""), ("", "Bearer "), (TOKEN, ""), (TOKEN, "Bearer wrong"), (TOKEN, "Bearer é")],
)
def test_metrics_need_the_token(client, settings, token, header):
    settings.ASKAI_METRICS_TOKEN = token
    response = client.get("/metrics", headers={"Authorization": header})
    assert response.status_code == 401
    assert "askai_" not in response.text


def test_turns_tokens_and_failures_are_counted(site, with_model, visitor, staff, scrape):
    first = visitor.ask("What is an ETF?")
    visitor.ask("What is an ETF?")
    with_model.script(writer=[401])
    staff.ask("How do I install Docker?")

    assert scrape("askai_turns_total", scope="production", outcome="answered") == 2
    assert scrape("askai_turns_total", cached="true") == 1
    assert scrape("askai_turns_total", scope="admin", outcome="degraded") == 1
    assert scrape("askai_model_tokens_total", direction="input") == first.done["usage"]["input"]
    assert scrape("askai_budget_used_tokens") == sum(first.done["usage"].values())
    assert scrape("askai_provider_failures_total") == 1


def test_durations_are_a_histogram(scrape):
    for ms in (3, 700, 800, 500_000):
        logged("A question", duration_ms=ms)

    buckets = [scrape("askai_turn_duration_seconds_bucket", le=le) for le in ("0.5", "1.0", "120.0", "+Inf")]
    assert buckets == [1, 3, 3, 4]
    assert scrape("askai_turn_duration_seconds_sum") == pytest.approx(501.503)


def test_a_turn_that_ends_long_after_it_began_is_counted_once(scrape):
    slow = logged("Slow", status="running", created_at=ago(minutes=10))
    logged("Quick", created_at=ago(minutes=5))
    assert (scrape("askai_turns_total"), scrape("askai_running_turns")) == (1, 1)

    ChatLog.objects.filter(pk=slow.pk).update(status="interrupted")
    assert [scrape("askai_turns_total") for _ in range(2)] == [2, 2]


@pytest.mark.parametrize("scraped_before", [False, True])
def test_counters_do_not_fall_when_logs_are_pruned_or_erased(scrape, scraped_before):
    logged("Old", created_at=ago(days=400))
    recent = logged("Recent")
    if scraped_before:
        assert scrape("askai_turns_total") == 2
    prune()
    call_command("erase_thread", recent.thread_id.hex)

    assert (ChatLog.objects.count(), scrape("askai_turns_total")) == (0, 2)


def test_the_backlog_has_a_size_and_an_age(scrape):
    Export.objects.create(turn=logged("A question"), queued_at=ago(hours=1))

    assert scrape("askai_backlog", work="Langfuse export") == 1
    assert scrape("askai_backlog_age_seconds", work="Langfuse export") >= 3600
