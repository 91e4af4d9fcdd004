import asyncio
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from chat.models import Checkpoint, Thread
from chat.pipeline import prompting
from chat.turn.checkpoints import estimate_tokens
from tests.support.model_server import GOOD_CRITIQUE

pytestmark = pytest.mark.usefixtures("site")
ETF, DOCKER, BREAD = "What is an ETF?", "How do I install Docker?", "How does sourdough bread rise?"


@pytest.mark.parametrize(
    ("opening", "follow_up", "slug"),
    [
        (ETF, "What about leveraged ETFs?", "leveraged"),
        ("什麼是 ETF？", "那正2呢？", "leveraged-zh"),
        (BREAD, "tell me more", "sourdough"),
        (BREAD, "How hot should it be?", "sourdough"),
        (ETF, "What about Docker?", "docker"),
        (ETF, DOCKER, "docker"),
    ],
)
def test_with_no_model_a_follow_up_keeps_the_topic_and_a_new_subject_drops_it(
    visitor, opening, follow_up, slug
):
    visitor.ask(opening, "t")

    assert visitor.ask(follow_up, "t").slugs[0] == slug


def test_a_subject_that_a_follow_up_brought_in_stays_the_subject(visitor):
    questions = (
        ETF,
        "What about leveraged ETFs?",
        "tell me more",
        "What about Docker?",
        "How does it start?",
    )

    assert [visitor.ask(question, "t").slugs[0] for question in questions][1:] == ["leveraged"] * 2 + [
        "docker"
    ] * 2


def test_a_follow_up_to_a_catalogue_lists_its_own_subject(visitor):
    questions = ("What ETF articles do you have?", "What about sourdough?", "tell me more")

    _, listed, more = (visitor.ask(question, "t") for question in questions)

    assert (listed.text.splitlines()[0], listed.slugs, more.slugs) == (
        "I found 1 page:",
        ["sourdough"],
        ["sourdough"],
    )


def test_a_follow_up_on_something_the_site_lacks_is_declined(visitor):
    visitor.ask(ETF, "t")

    assert visitor.ask("What about volcanoes?", "t").outcome == "declined"


def test_tell_me_more_does_not_repeat_itself(visitor, site):
    facts = [f"Kefir fact {n} is that {'its grains are alive and ' * 8}it is sour." for n in range(4)]
    site.write("kefir", "Kefir", *facts)

    first, more = visitor.ask("What is kefir?", "t"), visitor.ask("Tell me more", "t")

    assert more.slugs == ["kefir"]
    assert not [fact for fact in facts if fact in first.text and fact in more.text]


def test_a_model_rewrites_a_follow_up_from_the_history(visitor, with_model):
    visitor.ask(ETF, "t")
    with_model.script(planner=['Sure! ```json\n{"standalone_question": "What is a leveraged ETF?"}\n```'])

    reply = visitor.ask("And the risky kind?", "t")

    assert ETF in with_model.prompts("planner")[0]
    assert "And the risky kind?" in with_model.prompts("critic")[-1]
    assert (reply.log.standalone_question, reply.slugs) == ("What is a leveraged ETF?", ["leveraged"])


def test_when_the_planners_model_fails_the_rules_take_over(visitor, with_model):
    visitor.ask(BREAD, "t")
    with_model.script(planner=[401])

    assert visitor.ask("tell me more", "t").slugs == ["sourdough"]


def test_history_has_cache_hits_and_no_failed_turns(visitor, configure):
    visitor.ask(ETF)
    hit = visitor.ask(ETF, "t")
    configure(pipeline_engine="tests.support.engines.crashing")
    assert visitor.ask(DOCKER, "t").names[-1] == "error"
    configure(pipeline_engine="builtin")

    assert hit.cached
    assert visitor.ask(BREAD, "t").log.input_turns == [hit.trace_id]


def test_a_short_id_belongs_to_its_address_and_a_uuid_to_whoever_holds_it(new_visitor):
    one, other, secret = new_visitor("127.0.0.1"), new_visitor("127.0.0.2"), str(uuid.uuid4())
    one.ask(ETF, "short")
    held = one.ask(ETF, secret)

    assert other.ask(DOCKER, "short").log.input_turns == []
    assert other.ask(DOCKER, secret).log.input_turns == [held.trace_id]
    assert held.log.thread_id != uuid.UUID(secret)
    assert other.ask(DOCKER, str(held.log.thread_id)).log.input_turns == []


def test_behind_an_untrusted_proxy_short_ids_carry_no_history(new_visitor):
    proxied = new_visitor(**{"X-Forwarded-For": "203.0.113.1"})
    proxied.ask(ETF, "short")

    assert proxied.ask(DOCKER, "short").log.input_turns == []


@pytest.mark.parametrize(
    ("public", "headers"),
    [
        ({"ASKAI_PUBLIC_URL": "http://ask.example"}, {}),
        ({"ALLOWED_HOSTS": ["*"]}, {}),
        ({"ASKAI_TRUSTED_PROXIES": ["127.0.0.1"]}, {"X-Forwarded-For": "203.0.113.1"}),
    ],
)
def test_on_a_public_server_a_short_id_only_labels_the_thread(
    new_visitor, with_model, settings, public, headers
):
    for name, value in public.items():
        setattr(settings, name, value)
    one, other = new_visitor(**headers), new_visitor(**headers)
    one.ask(ETF, "demo")

    reply = other.ask(DOCKER, "demo")

    assert (reply.done["thread_id"], reply.log.thread.name, reply.log.input_turns) == ("demo", "demo", [])
    assert ETF not in with_model.prompts("writer")[-1]


def test_staff_who_name_a_visitors_thread_get_a_fork(new_visitor, staff):
    visitor = new_visitor("127.0.0.2")
    opening = visitor.ask(ETF, "t")

    forked, continued = staff.ask(DOCKER, "t"), staff.ask(BREAD, "t")

    assert forked.log.thread.forked_from == opening.log.thread
    assert continued.log.input_turns == [opening.trace_id, forked.trace_id]
    assert visitor.ask(BREAD, "t").log.input_turns == [opening.trace_id]


def test_staff_must_say_which_of_several_threads_they_mean(new_visitor, staff):
    first, _ = (new_visitor(address).ask(ETF, "t") for address in ("127.0.0.2", "127.0.0.3"))
    key = first.log.thread_id.hex

    assert key in staff.ask(DOCKER, "t").response.json()["message"]
    assert staff.ask(DOCKER, key).log.input_turns == [first.trace_id]


def test_chinese_is_not_four_characters_a_token():
    assert (estimate_tokens("word" * 100), estimate_tokens("字" * 400)) == (100, 400)


def test_over_the_threshold_a_checkpoint_is_stored_and_the_next_turn_loads_it(visitor, with_model, configure):
    visitor.ask(DOCKER, "t")
    assert not Checkpoint.objects.exists()
    configure(checkpoint_threshold_ratio=0.001)
    with_model.script(writer=["It is a fund. [1]"], critic=[GOOD_CRITIQUE | {"gaps": ["tax on ETFs"]}])
    visitor.ask(ETF, "t")
    checkpoint = Checkpoint.objects.get()

    after = visitor.ask(BREAD, "t")

    assert (checkpoint.question, checkpoint.answer, checkpoint.summary) == (ETF, "It is a fund.", [DOCKER])
    assert after.log.input_checkpoint == checkpoint
    assert all(text in with_model.prompts("writer")[-1] for text in (DOCKER, "It is a fund.", "tax on ETFs"))


def test_history_stays_bounded_over_200_turns(visitor, configure):
    configure(visitor_daily_limit=200, context_window_tokens=1000)

    replies = [visitor.ask("tell me more" if n % 3 else f"{ETF} ({n})", "t") for n in range(200)]

    histories = [reply.log.recording.load().input.history for reply in replies[-30:]]
    assert max(estimate_tokens(prompting.conversation(history)) for history in histories) < 1000
    assert Thread.objects.get().turn_count == 200


def test_racing_turns_are_both_kept_and_a_checkpoint_covers_only_what_its_run_saw(
    visitor, with_model, configure
):
    configure(checkpoint_threshold_ratio=0.001)
    both = asyncio.Barrier(2)

    async def draft():
        await both.wait()
        return "It is on the site. [1]"

    with_model.script(writer=[draft, draft])
    with ThreadPoolExecutor(2) as threads:
        raced = list(threads.map(visitor.ask, [ETF, DOCKER], ["t", "t"]))

    assert sorted(reply.log.position for reply in raced) == [1, 2]
    assert [checkpoint.through for checkpoint in Checkpoint.objects.all()] == [0, 0]
    assert sorted(visitor.ask(BREAD, "t").log.input_turns) == sorted(reply.trace_id for reply in raced)
