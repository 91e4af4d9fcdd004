from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.forms import model_to_dict
from django.utils import timezone

from chat.models import ChatLog, Counter
from chat.turn import sweep

pytestmark = pytest.mark.usefixtures("site")
QUESTION = "How does sourdough bread rise?"


def forwarded(address):
    return {"X-Forwarded-For": address}


def test_quota_is_exact_under_concurrency(visitor, configure):
    configure(visitor_daily_limit=5)

    with ThreadPoolExecutor(20) as threads:
        replies = list(threads.map(visitor.ask, [QUESTION] * 20))

    served = [reply for reply in replies if reply.response.status_code == 200]
    assert sorted(reply.done["remaining"] for reply in served) == [0, 1, 2, 3, 4]
    assert ChatLog.objects.count() == 5
    refused = visitor.ask(QUESTION)
    assert refused.refusal == (429, "rate_limit")
    assert 0 < int(refused.response.headers["Retry-After"]) <= 86_400


def test_each_address_has_its_own_quota_and_is_never_stored(new_visitor):
    replies = [new_visitor(address).ask(QUESTION) for address in ("127.0.0.1", "127.0.0.2")]

    assert [reply.done["remaining"] for reply in replies] == [49, 49]
    assert "127.0.0" not in repr([model_to_dict(replies[1].log), list(Counter.objects.values())])


def test_forwarding_headers_from_a_stranger_are_not_believed(visitor):
    replies = [visitor.ask(QUESTION, headers=forwarded(f"203.0.113.{n}")) for n in (1, 2)]

    assert [reply.done["remaining"] for reply in replies] == [49, 48]
    assert replies[0].log.address_unreliable


def test_behind_a_trusted_proxy_the_last_stranger_is_the_visitor(visitor, settings):
    settings.ASKAI_TRUSTED_PROXIES = ["127.0.0.0/8"]
    chains = ["203.0.113.1", "198.51.100.9, 203.0.113.1:443, 127.0.0.5", "::ffff:203.0.113.1", "203.0.113.2"]

    assert [visitor.ask(QUESTION, headers=forwarded(c)).done["remaining"] for c in chains] == [49, 48, 47, 49]


def test_an_ipv6_network_of_64_bits_is_one_visitor(visitor, settings):
    settings.ASKAI_TRUSTED_PROXIES = ["127.0.0.1"]
    addresses = ["2001:db8:0:1::1", "2001:db8:0:1:ffff::2", "2001:db8:0:2::1"]

    assert [visitor.ask(QUESTION, headers=forwarded(a)).done["remaining"] for a in addresses] == [49, 48, 49]


def test_past_the_token_budget_answers_are_quotes(visitor, with_model, configure):
    configure(daily_token_budget=200)

    first, second = visitor.ask(QUESTION), visitor.ask("How do I install Docker?")

    assert (first.outcome, second.outcome, second.slugs) == ("answered", "degraded", ["docker"])
    assert with_model.stages() == ["writer", "critic"]
    assert second.log.provider_failures == 0


def test_the_sweep_closes_and_refunds_an_overdue_turn_once(visitor):
    overdue, current = visitor.ask(QUESTION).log, visitor.ask("What is an ETF?").log
    ChatLog.objects.update(status="running")
    ChatLog.objects.filter(pk=overdue.pk).update(deadline=timezone.now() - timedelta(seconds=1))

    sweep.sweep()
    sweep.sweep()

    assert dict(ChatLog.objects.values_list("pk", "status")) == {
        overdue.pk: "interrupted",
        current.pk: "running",
    }
    assert Counter.objects.get(name__startswith="questions").used == 1
