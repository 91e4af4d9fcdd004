import asyncio
import subprocess
import sys
import time

import pytest

from chat.providers import chat, endpoints, http, ollama
from chat.runtime import loop
from observability.replay import turns
from tests.support import provider_rules as rules
from tests.support.model_server import ENGLISH_DRAFT, HANG, Raw, Truncated

pytestmark = pytest.mark.usefixtures("site")
QUESTION, ANOTHER = "How do I install Docker?", "What is an ETF?"
GRADED = ("low", "medium", "high")


@pytest.fixture
def use(with_model, configure, monkeypatch):
    """Set a model, behind a server with the given rules."""
    monkeypatch.setattr(chat, "RETRY_PAUSE_SECONDS", 0)
    for provider in endpoints.BASE_URLS:
        monkeypatch.setenv(f"{provider.upper()}_BASE_URL", with_model.url)
        monkeypatch.setenv(f"{provider.upper()}_API_KEY", "the-key")

    def use(model, its_rules=lambda _: None, **settings):
        with_model.rules = its_rules
        configure(model=model, semantic_cache_enabled=False, **settings)
        return with_model

    return use


def completion(content=ENGLISH_DRAFT, finish="stop", usage=None, **message):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, **message},
        "finish_reason": finish,
    }
    usage = usage or {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return {
        "id": "1",
        "object": "chat.completion",
        "created": 1,
        "model": "m",
        "choices": [choice],
        "usage": usage,
    }


def options(call):
    return {
        name: value
        for name, value in call.body.items()
        if name not in ("model", "messages", "system", "stream")
    }


@pytest.mark.parametrize(
    ("model", "its_rules", "sent"),
    [
        ("openai:gpt-4o-mini", rules.openai(), {"max_completion_tokens": 1024, "temperature": 0.2}),
        ("openai:o4-mini", rules.openai(GRADED), {"max_completion_tokens": 2560, "reasoning_effort": "low"}),
        (
            "azure:gpt-5-mini",
            rules.openai(("minimal", *GRADED)),
            {"max_completion_tokens": 2560, "reasoning_effort": "minimal"},
        ),
        ("anthropic:claude-haiku-4-5", rules.anthropic, {"max_tokens": 1024, "temperature": 0.2}),
        (
            "gemini:gemini-2.5-flash",
            rules.gemini,
            {"max_tokens": 1024, "temperature": 0.2, "reasoning_effort": "none"},
        ),
        ("gemini:gemini-3-flash-preview", rules.gemini, {"max_tokens": 2560, "reasoning_effort": "low"}),
        (
            "groq:openai/gpt-oss-20b",
            rules.groq,
            {"max_tokens": 2560, "temperature": 0.2, "reasoning_effort": "low"},
        ),
        (
            "ollama:llama3.2",
            rules.ollama,
            {"max_tokens": 1024, "temperature": 0.2, "reasoning_effort": "none"},
        ),
        (
            "openrouter:qwen/qwen3-32b",
            rules.openai(),
            {"max_tokens": 1024, "temperature": 0.2, "reasoning": {"effort": "none"}},
        ),
        ("my-model", rules.vllm(2048), {"max_tokens": 1024, "temperature": 0.2}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_known_model_is_asked_rightly_the_first_time(visitor, use, model, its_rules, sent):
    server = use(model, its_rules)

    assert (visitor.ask(QUESTION).outcome, server.stages()) == ("answered", ["writer", "critic"])
    assert options(server.calls[0]) == sent


def test_the_limit_follows_the_stage_and_the_context(visitor, use):
    server = use("my-model", hyde_enabled=True)
    visitor.ask(QUESTION)
    use("my-model", context_window_tokens=1600)
    visitor.ask(QUESTION)

    assert list(map(rules.limit, server.calls)) == [256, 1024, 512, 256, 400, 400]


@pytest.mark.parametrize(
    ("model", "its_rules", "effort", "sent"),
    [
        (
            "azure:production",
            rules.openai(GRADED),
            "none",
            {"max_completion_tokens": 2560, "reasoning_effort": "low"},
        ),
        (
            "production",
            rules.openai(GRADED),
            "none",
            {"max_completion_tokens": 2560, "reasoning_effort": "low"},
        ),
        ("azure:production", rules.openai(), "high", {"max_completion_tokens": 1024, "temperature": 0.2}),
        ("ollama:llama3.2", rules.ollama, "low", {"max_tokens": 1024, "temperature": 0.2}),
        ("groq:llama-3.3-70b-versatile", rules.groq, "low", {"max_tokens": 1024, "temperature": 0.2}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_a_model_refuses_is_left_out_and_remembered(visitor, use, model, its_rules, effort, sent):
    server = use(model, its_rules, model_reasoning_effort=effort)
    assert visitor.ask(QUESTION).outcome == "answered"
    server.calls.clear()

    assert (visitor.ask(ANOTHER).outcome, server.stages()) == ("answered", ["writer", "critic"])
    assert options(server.calls[0]) == sent


@pytest.mark.parametrize("effort", ["minimal", "low", "medium", "high"])
def test_claude_has_room_to_reason_and_then_to_answer(visitor, use, effort):
    server = use("anthropic:claude-haiku-4-5", rules.anthropic, model_reasoning_effort=effort)

    assert (visitor.ask(QUESTION).outcome, server.stages()) == ("answered", ["writer", "critic"])
    assert server.calls[0].body["max_tokens"] >= server.calls[0].body["thinking"]["budget_tokens"] + 1024


def test_the_owners_settings_are_sent_as_they_are(visitor, use):
    server = use("my-model", model_max_tokens=9000, model_reasoning_effort="high", model_temperature=0.7)

    visitor.ask(QUESTION)

    assert options(server.calls[0]) == {"max_tokens": 9000, "reasoning_effort": "high", "temperature": 0.7}


@pytest.mark.parametrize(
    ("tail", "version", "path"),
    [
        ("/", "", "/openai/v1/chat/completions"),
        ("/openai/deployments/x/chat/completions?api-version=1", "", "/openai/v1/chat/completions"),
        ("", "2024-10-21", "/openai/deployments/mine/chat/completions?api-version=2024-10-21"),
    ],
)
def test_azure_is_reached_by_its_usual_variables(visitor, use, monkeypatch, tail, version, path):
    server = use("azure:mine")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url.removesuffix("/v1") + tail)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azures-key")
    monkeypatch.setenv("OPENAI_API_VERSION", version)

    assert visitor.ask(QUESTION).outcome == "answered"
    assert (server.calls[0].path, server.calls[0].headers["api-key"]) == (path, "azures-key")


@pytest.fixture
def _long_pages(site):
    passage = "To install Docker on system {}, add its package source first. " + "Then wait a while. " * 50
    site.store(
        *(site.document(f"system-{n}", f"Install Docker on {n}", passage.format(n)) for n in range(14))
    )


@pytest.mark.usefixtures("_long_pages")
@pytest.mark.parametrize(
    ("model", "its_rules"),
    [
        ("my-model", rules.vllm(2048)),
        ("my-model", rules.llama_cpp(1024)),
        ("groq:openai/gpt-oss-20b", lambda call: rules.groq(call, 3000)),
    ],
)
def test_a_server_with_less_room_than_the_settings_say_gets_less(visitor, use, model, its_rules):
    use(model, its_rules)

    reply = visitor.ask(QUESTION)

    run = reply.log.recording.load()
    assert (reply.outcome, run.failures) == ("answered", [])
    assert "too long for the model" in next(step.error for step in run.steps if step.name == "Writer")
    assert turns.replay(reply.log, turns.Changes()).verdict == "identical"


@pytest.mark.usefixtures("_long_pages")
@pytest.mark.parametrize(("model", "context"), [("ollama:llama3.2", 4096), ("my-model", 8192)])
def test_a_long_threads_prompts_fit_the_context(visitor, use, model, context):
    server = use(model, checkpoint_threshold_ratio=1)
    server.script(writer=[f"Answer {n}. {'It takes some time. ' * 150}[1]" for n in range(8)])

    thread = None
    for n in range(8):
        reply = visitor.ask(f"How do I install Docker on system {n}?", thread_id=thread)
        thread = reply.done["thread_id"]

    assert reply.outcome == "answered"
    assert max(rules.tokens(call) + rules.limit(call) for call in server.calls) <= context
    assert sum(map(rules.tokens, server.calls[-3:])) < 1.4 * context
    assert "Assistant: Answer 6." in server.prompts("writer")[-1]


@pytest.mark.usefixtures("_long_pages")
def test_a_fallback_with_a_smaller_context_gets_a_prompt_of_its_own(visitor, use):
    server = use("my-model", fallback_model="ollama:llama3.2", context_window_tokens=32_000)
    server.script(writer=[401])

    assert visitor.ask(QUESTION).outcome == "answered"
    first, second = (rules.tokens(call) + rules.limit(call) for call in server.calls[:2])
    assert first > 4096 >= second


def test_the_critic_keeps_the_cited_passage_when_it_has_room_for_few(visitor, use, request):
    request.getfixturevalue("_long_pages")
    server = use("my-model", critic_model="ollama:llama3.2", ollama_context_tokens=1500)
    server.script(writer=["Add its package source. [8]"])

    assert visitor.ask(QUESTION).outcome == "answered"
    assert [f"\n[{n}] " in server.prompts("critic")[0] for n in (7, 8)] == [False, True]


@pytest.mark.parametrize(
    "cut_off",
    [Truncated(""), Truncated("<think>Let me see"), Raw(completion(None, "content_filter"))],
)
def test_a_reply_cut_off_before_any_answer_goes_to_the_fallback_and_is_counted(visitor, use, cut_off):
    server = use("my-model", fallback_model="spare")
    server.script(writer=[cut_off])

    reply = visitor.ask(QUESTION)

    assert [call.body["model"] for call in server.calls] == ["my-model", "spare", "my-model"]
    assert (reply.outcome, reply.done["usage"]["input"]) == ("answered", 300)
    assert "cut off before any answer" in reply.log.recording.load().failures[0]
    assert turns.replay(reply.log, turns.Changes()).verdict == "identical"


def test_a_model_that_is_seen_to_reason_gets_room_and_is_asked_not_to(visitor, use):
    server = use("my-model")
    server.script(writer=[Raw(completion(reasoning_content="UNSENT"))])

    reply = visitor.ask(QUESTION)

    assert "UNSENT" not in reply.response.text
    assert (server.calls[1].body["reasoning_effort"], rules.limit(server.calls[1])) == ("none", 2048)


UPSTREAM = {"code": 402, "message": "Insufficient credits"}


@pytest.mark.parametrize("model", ["openrouter:some/model", "my-model"])
@pytest.mark.parametrize(
    "body",
    [
        {"error": UPSTREAM, "user_id": "user"},
        completion()
        | {"choices": [{"message": {"content": "Half"}, "finish_reason": "error", "error": UPSTREAM}]},
    ],
)
def test_an_error_inside_a_200_is_that_error(visitor, use, model, body):
    use(model).script(writer=[Raw(body)])

    reply = visitor.ask(QUESTION)

    (failure,) = reply.log.recording.load().failures
    assert (reply.outcome, "HTTP 402" in failure, "Insufficient credits" in failure) == (
        "degraded",
        True,
        True,
    )


@pytest.mark.parametrize("model", ["my-model", "anthropic:claude-haiku-4-5"])
@pytest.mark.parametrize("body", [{}, [], "<html>", {"choices": [None]}, {"choices": 1, "content": 1}])
def test_a_malformed_reply_is_a_failure_like_any_other(visitor, use, model, body):
    use(model).script(writer=[Raw(body)] * 3)

    assert visitor.ask(QUESTION).outcome == "degraded"


@pytest.mark.parametrize(
    "body",
    [
        completion(finish="eos") | {"service_tier": "on_demand", "created": None, "usage": None},
        completion(
            [{"type": "thinking", "thinking": [{"text": "UNSENT"}]}, {"type": "text", "text": ENGLISH_DRAFT}]
        ),
        completion(f"{ENGLISH_DRAFT}\0\ud83d", finish=None) | {"error": None},
    ],
)
def test_a_reply_that_departs_from_openais_shape_is_read(visitor, use, body):
    server = use("my-model")
    server.script(writer=[Raw(body)])

    reply = visitor.ask(QUESTION)

    assert (reply.outcome, server.stages()) == ("answered", ["writer", "critic"])
    assert "UNSENT" not in reply.response.text


def test_geminis_reasoning_is_counted(visitor, use):
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 610}
    use("gemini:gemini-2.5-pro", rules.gemini, critic_enabled=False).script(
        writer=[Raw(completion(usage=usage))]
    )

    assert visitor.ask(QUESTION).done["usage"]["output"] == 510


def test_an_unrelated_400_does_not_switch_schemas_off(visitor, use):
    server = use("my-model")
    server.script(critic=[rules.refusal("Failed to generate JSON.", code="json_validate_failed")])

    assert [visitor.ask(question).outcome for question in (QUESTION, ANOTHER)] == ["answered"] * 2
    assert ["response_format" in call.body for call in server.calls if call.stage == "critic"] == [
        True,
        False,
        True,
    ]


def test_a_short_retry_after_is_waited_out_and_shows_on_the_run(visitor, use):
    times = []
    server = use("my-model", lambda _: times.append(time.monotonic()))
    server.script(writer=[Raw({"error": {"message": "Slow down"}}, 429, {"Retry-After": "1"})])

    reply = visitor.ask(QUESTION)

    assert (reply.outcome, times[1] - times[0] >= 1) == ("answered", True)
    assert "HTTP 429" in next(
        step.error for step in reply.log.recording.load().steps if step.name == "Writer"
    )


def test_during_a_long_retry_after_every_call_goes_to_the_fallback(visitor, use):
    server = use("my-model", fallback_model="spare")
    server.script(writer=[Raw({"error": {"message": "Slow down"}}, 429, {"Retry-After": "90"})])

    assert [visitor.ask(question).outcome for question in (QUESTION, ANOTHER)] == ["answered"] * 2
    assert [call.body["model"] for call in server.calls] == ["my-model", *["spare"] * 4]


@pytest.fixture
def proxied(monkeypatch):
    """The first line of each request that reaches a proxy, which refuses them all."""
    lines = []

    async def refuse(reader, writer):
        lines.append((await reader.readuntil(b"\r\n\r\n")).decode().splitlines()[0])
        writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
        writer.close()

    proxy = loop.wait(asyncio.start_server(refuse, "127.0.0.1", 0))
    for name in ("https_proxy", "http_proxy"):
        monkeypatch.setenv(name, f"http://me:UNSENT@127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
    monkeypatch.setenv("no_proxy", "inside.invalid")
    http.proxy_for.cache_clear()
    yield lines
    http.proxy_for.cache_clear()
    loop.home().call_soon_threadsafe(proxy.close)


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_provider_is_called_through_the_proxy_and_this_machine_is_not(
    visitor, use, proxied, monkeypatch, provider
):
    use(f"{provider}:any", fallback_model="spare", critic_enabled=False)
    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", "https://provider.invalid/v1")

    reply = visitor.ask(QUESTION)

    assert (reply.outcome, set(proxied)) == ("answered", {"CONNECT provider.invalid:443 HTTP/1.1"})
    assert "UNSENT" not in str(reply.log.recording.data)
    assert http.proxy_for("https://inside.invalid/v1") is None


def test_embeddings_go_through_the_proxy_too(visitor, proxied, settings):
    settings.ASKAI_EMBEDDING_BASE_URL = "https://embeddings.invalid/v1"

    visitor.ask(QUESTION)

    assert set(proxied) == {"CONNECT embeddings.invalid:443 HTTP/1.1"}


def test_a_visitor_waits_longer_for_ollama_to_load_but_not_once_it_has(visitor, use):
    async def loading():
        await asyncio.sleep(1)
        return ENGLISH_DRAFT

    use("ollama:llama3.2", model_timeout_seconds=0.3, critic_enabled=False).script(writer=[loading, HANG])

    assert [visitor.ask(question).outcome for question in (QUESTION, ANOTHER)] == ["answered", "degraded"]


def test_ollama_goes_on_loading_after_the_visitor_has_had_quotes(visitor, use, monkeypatch):
    monkeypatch.setattr(ollama, "LOADING_SECONDS", 0)
    released, loaded = asyncio.Event(), asyncio.Event()

    async def loading():
        await released.wait()  # The server cancels this if the connection closes.
        loaded.set()
        return ENGLISH_DRAFT

    use("ollama:llama3.2", model_timeout_seconds=0.5).script(writer=[loading])

    assert visitor.ask(QUESTION).outcome == "degraded"
    loop.home().call_soon_threadsafe(released.set)
    assert loop.wait(asyncio.wait_for(loaded.wait(), 30))


def test_the_client_is_not_imported_until_a_model_is_asked():
    started = "import django, sys; django.setup(); import askai.asgi, askai.doctor"
    code = f"{started}; print('pydantic_ai' in sys.modules)"

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
