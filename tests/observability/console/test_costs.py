from decimal import Decimal

import pytest

from chat.providers import prices
from observability.console.formats import money
from tests.observability.console.pages import Page
from tests.support.logs import logged

QUESTION = "How does sourdough bread rise?"


@pytest.fixture
def priced_writer(site, with_model, configure, monkeypatch):
    """The Writer's model costs $0.15 a million tokens in and $0.60 out. The Critic's has no known price."""
    monkeypatch.setenv("OPENAI_BASE_URL", with_model.url)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    configure(writer_model="openai:gpt-4o-mini")


def test_a_run_shows_its_cost_by_stage_and_model_and_what_is_unknown(priced_writer, visitor, admin_client):
    page = Page(admin_client, visitor.ask(QUESTION).log)

    assert sorted(page.all("#cost tbody tr:not(.total)")) == [
        "critic scripted 1 100, 10 Unknown",
        "writer openai:gpt-4o-mini 1 100, 10 $0.0000210",
    ]
    assert page.text("#amount") == "≥ $0.0000210"
    assert "The price of 110 tokens is unknown." in page.text("#cost")


def test_the_overview_adds_up_costs_and_what_the_cache_saved(priced_writer, configure, visitor, admin_client):
    configure(critic_enabled=False)
    *_, hit = [visitor.ask(question) for question in ("How do I install Docker?", *[QUESTION] * 4)]

    page = Page(admin_client, "/admin/")

    assert page.all("#cost tbody tr:not(.total)") == ["writer openai:gpt-4o-mini 2 200, 20 $0.0000420"]
    assert page.text("#saved") == "The cache and shared runs saved 330 tokens (cost: $0.0000630)."
    assert page.all("#budgets tbody .number") == ["220 of 5M", "0 of 5M"]
    assert Page(admin_client, hit.log).all("#amount, #saved") == [
        "110 tokens (cost: $0.0000210)",
        "$0.00",
    ]


def test_tokens_with_no_price_are_never_shown_as_free(site, with_model, visitor, admin_client):
    for log in (visitor.ask(QUESTION).log, logged("From an earlier release", input_tokens=500)):
        assert Page(admin_client, log).text("#amount") == "Unknown"
    assert Page(admin_client, "/admin/").text("#amount") == "Cost: Unknown"


@pytest.mark.parametrize(
    "name",
    [
        "anthropic:claude-haiku-4-5",
        "gemini:gemini-2.5-flash",
        "azure:gpt-4o-mini",
        "groq:llama-3.3-70b-versatile",
        "openrouter:openai/gpt-4o-mini",
    ],
)
def test_each_provider_has_prices(name):
    assert 0 < prices.dollars(name, 1000, 100) < Decimal("0.01")


def test_a_familiar_name_on_an_unknown_server_has_no_price(settings):
    settings.ASKAI_MODEL_BASE_URL = "http://127.0.0.1:8080/v1"

    assert [prices.dollars(name, 1000, 100) for name in ("gpt-4o-mini", "ollama:llama3.2")] == [None, None]


def test_many_short_prompts_are_not_priced_as_one_long_one():
    name = "anthropic:claude-sonnet-4-5"

    assert prices.dollars(name, 1_000_000, 0, 1000) == 1000 * prices.dollars(name, 1000, 0)
    assert prices.dollars(name, 1_000_000, 0, 1000) < prices.dollars(name, 1_000_000, 0)


def test_money_keeps_three_figures_under_a_dollar():
    assert [money(Decimal(n)) for n in ("0", "0.001234", "0.5", "1234.567")] == [
        *("$0.00", "$0.00123", "$0.500", "$1,234.57")
    ]
