import httpx
import openai
import pytest

from chat.corpus import addresses
from chat.models import ChatLog, Recording, Thread
from chat.pipeline import builtin
from chat.pipeline.run import Outcome, RunResult
from observability import erasure
from observability.replay import subject
from observability.replay.turns import Changes, Verdict, replay
from tests.support.keys import bearer, new_key

QUESTION, FOLLOW_UP = "What is an ETF?", "What is its yearly fee called?"


@pytest.fixture
def new_client(server, site):
    made = []

    def make(key):
        made.append(openai.OpenAI(base_url=f"{server}/v1", api_key=key, max_retries=0))
        return made[-1]

    yield make
    for each in made:
        each.close()


@pytest.fixture
def client(new_client):
    return new_client(new_key("bot"))


def say(client, *texts, **options):
    """The texts are the user's and the assistant's, by turns."""
    messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]
    return client.chat.completions.create(**{"model": "askai", "messages": messages} | options)


def text_of(reply):
    return reply.choices[0].message.content


def log_of(reply):
    return ChatLog.objects.get(pk=reply.id.removeprefix("chatcmpl-"))


def history_of(reply):
    return [(turn.question, turn.answer) for turn in subject.load(log_of(reply)).input.history.turns]


def test_a_completion_is_a_turn_with_the_widgets_cache_and_the_keys_quota(client, visitor, with_model):
    reply = say(client, QUESTION, temperature=0.2, max_tokens=5)
    openai.types.chat.ChatCompletion.model_validate(reply.to_dict())
    log, again = log_of(reply), visitor.ask(QUESTION)
    assert (again.cached, again.text) == (True, text_of(reply))
    assert reply.usage.total_tokens == log.input_tokens + log.output_tokens > 0
    assert reply.askai["sources"][0]["url"] == "https://blog.example/etf/"
    assert (log.api_key, reply.askai["remaining"], reply._request_id) == ("bot", 999, log.trace_id)
    assert [model.id for model in client.models.list()] == [client.models.retrieve("askai").id] == ["askai"]


def test_a_stream_adds_up_to_the_same_completion(client, with_model):
    messages = [{"role": "user", "content": [{"type": "text", "text": QUESTION}]}]
    options = {"model": "askai", "messages": messages, "stream_options": {"include_usage": True}}
    with client.chat.completions.stream(**options) as stream:
        whole = stream.get_final_completion()
    assert (text_of(whole), whole.choices[0].finish_reason) == (log_of(whole).answer, "stop")
    assert whole.usage.completion_tokens == log_of(whole).output_tokens > 0
    assert all(chunk.choices for chunk in say(client, QUESTION, stream=True))


def test_a_decline_lists_the_pages_that_it_speaks_of(client, monkeypatch):
    async def decline(run):
        closest = await addresses.page_at("/sourdough/")
        return RunResult("These come closest.", Outcome.DECLINED, run.question, related=(closest,))

    monkeypatch.setattr(builtin, "answer", decline)
    listed = "- [Baking sourdough](https://blog.example/sourdough/)"
    assert text_of(say(client, "Rolls?")) == f"These come closest.\n\n{listed}"


def test_a_conversation_is_one_thread_that_answers_as_the_widget_does_and_is_erased_whole(client, visitor):
    said, thread_id = [], None
    for question in (QUESTION, "Tell me more", FOLLOW_UP):
        reply, widget = say(client, *said, question), visitor.ask(question, thread_id)
        said, thread_id = [*said, question, text_of(reply)], widget.done["thread_id"]
        assert text_of(reply) == widget.text
    assert history_of(reply) == [(said[0], said[1]), (said[2], said[3])]
    assert log_of(reply).position == 3
    erasure.erase(log_of(reply).thread)
    assert not ChatLog.objects.filter(visitor="key:bot").exists()


def test_history_that_was_never_answered_here_is_recorded_and_replays(client, with_model, admin_client):
    told = ("Tell me about ETFs", "They are funds. [[1]](https://blog.example/etf/#part-1)")
    reply = say(client, *told, FOLLOW_UP)
    assert history_of(reply) == [told]
    assert subject.load(log_of(reply)).input.history.focus.pages == ("https://blog.example/etf/",)
    assert replay(log_of(reply), Changes()).verdict == Verdict.IDENTICAL
    assert "sent by the caller" in admin_client.get(f"/admin/chat/chatlog/{log_of(reply).pk}/change/").text

    later = say(client, *told, FOLLOW_UP, text_of(reply), "Does it pay dividends?")
    Recording.objects.all().delete()
    assert history_of(later) == [told, (FOLLOW_UP, text_of(reply))]


def test_each_branch_of_a_conversation_sees_only_its_own_messages(client, new_client):
    answer = text_of(first := say(client, QUESTION))
    say(client, QUESTION, answer, "Does it pay dividends?")
    assert history_of(say(client, QUESTION, answer, FOLLOW_UP)) == [(QUESTION, answer)]
    assert history_of(say(client, QUESTION, f"{answer} Edited.", FOLLOW_UP)) == [
        (QUESTION, f"{answer} Edited.")
    ]
    strangers = (
        say(new_client(new_key("other")), QUESTION, answer, FOLLOW_UP),
        say(client, QUESTION, answer, FOLLOW_UP, user="b"),
    )
    assert log_of(first).thread_id not in [log_of(reply).thread_id for reply in strangers]


def test_people_who_open_alike_each_keep_a_thread(client):
    for answer in [text_of(say(client, QUESTION)) for _ in range(2)]:
        say(client, QUESTION, answer, FOLLOW_UP)
    assert list(Thread.objects.values_list("turn_count", flat=True)) == [2, 2]


def test_a_long_conversation_is_folded_into_checkpoints(client, configure):
    configure(context_window_tokens=256, checkpoint_threshold_ratio=0.1)
    said = []
    for question in (QUESTION, FOLLOW_UP, "Does it pay dividends?"):
        reply = say(client, *said, question)
        said += [question, text_of(reply)]
    history = subject.load(log_of(reply)).input.history
    assert (history.summary, [turn.question for turn in history.turns]) == ((QUESTION,), [FOLLOW_UP])


def test_the_callers_system_message_reaches_no_model(client, with_model, configure):
    configure(instructions="Be brief.")
    rules = [{"role": role, "content": "Talk like a pirate."} for role in ("system", "developer")]
    reply = say(client, messages=[*rules, {"role": "user", "content": QUESTION}])
    recorded = str(log_of(reply).recording.data["model_calls"])
    assert "Be brief." in recorded
    assert "pirate" not in recorded


IMAGE = {"type": "image_url", "image_url": {"url": "data:,"}}


@pytest.mark.parametrize(
    ("texts", "options", "error", "cause"),
    [
        ([QUESTION], {"model": "gpt-4o"}, openai.NotFoundError, "Use 'askai'"),
        ([], {}, openai.BadRequestError, "messages"),
        ([QUESTION, "An answer."], {}, openai.BadRequestError, "must end with a question"),
        ([" "], {}, openai.BadRequestError, "empty"),
        (["x" * 4001], {}, openai.BadRequestError, "too long"),
        (["a\0", "b", QUESTION], {}, openai.BadRequestError, "NUL"),
        ([[IMAGE]], {}, openai.BadRequestError, "image_url"),
        ([QUESTION], {"n": 2}, openai.BadRequestError, r"\$\.n"),
        ([QUESTION], {"response_format": {"type": "json_object"}}, openai.BadRequestError, "response_format"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause_and_costs_nothing(client, texts, options, error, cause):
    with pytest.raises(error, match=cause):
        say(client, *texts, **options)
    assert not ChatLog.objects.exists()


def test_keys_and_quotas_are_refused_as_the_client_expects(new_client, server):
    assert httpx.get(f"{server}/v1/models").status_code == 401
    with pytest.raises(openai.AuthenticationError) as refused:
        say(new_client("sk-wrong"), QUESTION)
    assert refused.value.code == "invalid_api_key"
    with pytest.raises(openai.PermissionDeniedError):
        say(new_client(new_key("ci", "--sync")), QUESTION)
    client = new_client(new_key("bot", "--daily-limit", "1"))
    say(client, QUESTION)
    with pytest.raises(openai.RateLimitError, match="today's 1 questions"):
        say(client, QUESTION, stream=True)
    with pytest.raises(openai.NotFoundError, match="/v1/chat/completions"):
        client.responses.create(model="askai", input=QUESTION)


def test_a_failed_turn_is_an_error_streamed_or_not_and_is_refunded(client, monkeypatch):
    async def crash(run):
        raise RuntimeError("a secret")

    with monkeypatch.context() as patch:
        patch.setattr(builtin, "answer", crash)
        with pytest.raises(openai.InternalServerError) as plain:
            say(client, QUESTION)
        with pytest.raises(openai.APIError) as streamed:
            list(say(client, QUESTION, stream=True))
    for raised, log in zip((plain, streamed), ChatLog.objects.order_by("created_at"), strict=True):
        assert log.trace_id in str(raised.value)
        assert "secret" not in str(raised.value)
    assert say(client, QUESTION).askai["remaining"] == 999


def test_a_front_end_on_any_origin_may_call_with_its_key(server, site):
    url, origin = f"{server}/v1/models", {"Origin": "https://chat.example"}
    assert "Authorization" in httpx.options(url, headers=origin).headers["Access-Control-Allow-Headers"]
    reply = httpx.get(url, headers=origin | bearer(new_key("bot")))
    assert (reply.status_code, reply.headers["Access-Control-Allow-Origin"]) == (200, "*")
