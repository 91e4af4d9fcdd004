import json

import pytest

from chat.models import ProviderKey
from chat.providers import chat
from chat.runtime import loop
from chat.turn import checks, saved_settings
from tests.support.model_server import DIE, HANG, Raw

pytestmark = pytest.mark.usefixtures("site")
QUESTION = "How do I install Docker?"


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr(chat, "RETRY_PAUSE_SECONDS", 0)


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini", "groq", "openrouter", "ollama"])
def test_each_provider_is_reached_by_name_with_its_usual_key(
    visitor, models, configure, monkeypatch, provider
):
    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", models.url)
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", "the-key")
    configure(model=f"{provider}:some/model:8b")

    reply = visitor.ask(QUESTION)

    call = models.calls[0]
    assert (reply.outcome, reply.done["usage"]["input"], call.body["model"]) == (
        "answered",
        200,
        "some/model:8b",
    )
    header, value = (
        ("x-api-key", "the-key") if provider == "anthropic" else ("Authorization", "Bearer the-key")
    )
    assert call.headers[header] == value


def test_each_stage_may_have_its_own_model_and_a_fallback(visitor, with_model, configure):
    configure(critic_model="strict", fallback_model="spare")
    with_model.script(writer=[401])

    assert visitor.ask(QUESTION).outcome == "answered"
    assert [call.body["model"] for call in with_model.calls] == ["scripted", "spare", "strict"]


@pytest.mark.parametrize("failure", [429, 503, DIE])
def test_a_passing_failure_is_tried_once_more(visitor, with_model, failure):
    with_model.script(writer=[failure])

    assert visitor.ask(QUESTION).outcome == "answered"


@pytest.mark.parametrize("failure", [401, 500, DIE, HANG])
def test_a_failing_provider_degrades_to_quotes_and_leaks_nothing(visitor, with_model, configure, failure):
    configure(model_timeout_seconds=0.3)
    with_model.script(writer=[failure] * 2)

    reply = visitor.ask(QUESTION)

    assert (reply.outcome, reply.slugs, reply.log.provider_failures) == ("degraded", ["docker"], 1)
    assert "upstream-detail" not in reply.response.text
    assert "sk-test-secret" not in json.dumps(reply.log.recording.data)


def test_a_run_out_of_time_still_quotes(visitor, with_model, configure):
    configure(run_timeout_seconds=0.3, fallback_model="spare")
    with_model.script(writer=[HANG, HANG])

    assert visitor.ask(QUESTION).outcome == "degraded"


def test_a_server_that_refuses_schemas_is_asked_without_from_then_on(visitor, with_model):
    refusal = {"error": {"message": "This model does not support response format `json_schema`"}}
    with_model.script(critic=[Raw(refusal, 400)])

    assert [visitor.ask(q).outcome for q in (QUESTION, "What is an ETF?")] == ["answered"] * 2
    assert ["response_format" in c.body for c in with_model.calls if c.stage == "critic"] == [
        True,
        False,
        False,
    ]


def test_a_key_entered_in_the_admin_is_used_encrypted_and_never_shown(visitor, with_model, admin_client):
    admin_client.post("/admin/chat/providerkey/add/", {"provider": "custom", "key": " rotated-key\n"})
    saved_settings.forget()

    visitor.ask(QUESTION)

    stored = ProviderKey.objects.get()
    assert with_model.calls[0].headers["Authorization"] == "Bearer rotated-key"
    assert "rotated-key" not in stored.encrypted
    page = admin_client.get(f"/admin/chat/providerkey/{stored.pk}/change/").text
    assert "rotated-key" not in page
    assert stored.encrypted not in page


def test_the_check_of_models_gives_each_ones_real_error(with_model, configure):
    configure(fallback_model="groq:any")

    assert loop.wait(checks.check_models()) == {
        "scripted": None,
        "groq:any": "no key for groq: set GROQ_API_KEY, or enter one in the admin",
    }
