"""What a model adds to understanding a question."""

from datetime import UTC, datetime

import pytest

from chat.pipeline.builtin import MAX_DRAFTS
from observability.replay.turns import Changes, Verdict, replay
from tests.support.chat import SITE

pytestmark = pytest.mark.usefixtures("site")
BREAD, VAGUE = "How does sourdough bread rise?", "my loaf stays flat"


def test_before_a_decline_the_planner_gets_a_look_and_one_more_search(visitor, with_model):
    with_model.script(planner=[{"intent": "answer", "searches": ["sourdough wild yeast"]}])

    reply = visitor.ask(VAGUE)

    assert (reply.outcome, reply.slugs) == ("answered", ["sourdough"])
    assert with_model.stages() == ["planner", "writer", "critic"]
    assert f"<searches_that_found_no_answer>\n{VAGUE}" in with_model.prompts("planner")[0]
    assert replay(reply.log, Changes()).verdict is Verdict.IDENTICAL


def test_when_the_writer_gives_up_the_planner_searches_elsewhere(visitor, with_model):
    with_model.script(
        writer=["NO_ANSWER", "Start its daemon. [2]"], planner=[{"searches": ["Docker daemon"]}]
    )

    assert visitor.ask(BREAD).slugs == ["docker"]
    assert with_model.stages() == ["writer", "planner", "writer", "critic"]


def test_a_turns_calls_are_bounded(visitor, with_model):
    visitor.ask(BREAD, "t")
    with_model.reset()
    with_model.script(
        planner=[{}, {"searches": ["Docker daemon"]}], writer=["Bad. [9]", "NO_ANSWER", *["Bad. [9]"] * 9]
    )

    assert visitor.ask("how hot?", "t").names[-1] == "done"
    assert (with_model.stages().count("planner"), with_model.stages().count("writer")) == (2, MAX_DRAFTS + 1)


def test_doubtful_evidence_is_shown_to_a_model_but_never_quoted(visitor, with_model):
    with_model.script(writer=[401])

    reply = visitor.ask("Does Docker run on a mainframe in Antarctica?")

    assert (with_model.stages(), reply.outcome) == (["planner", "writer"], "declined")


def test_every_stage_sees_the_site_the_date_and_the_page(visitor, with_model, configure):
    configure(site_name="Loaves")

    reply = visitor.ask("how hot should this be?", page_url=f"{SITE}/sourdough/")

    assert reply.slugs == ["sourdough"]
    for stage in ("planner", "writer", "critic"):
        for fact in (
            "Name: Loaves",
            f"Today: {reply.log.created_at:%Y-%m-%d}",
            "<current_page>\nBaking sourdough",
        ):
            assert fact in with_model.prompts(stage)[0]


def test_the_planner_can_ask_for_a_list_and_the_writer_gets_its_dates_and_count(visitor, with_model, site):
    site.write("rye", "Rye", "Rye is dense.", published_at=datetime(2026, 5, 2, tzinfo=UTC))
    with_model.script(planner=[{"intent": "list", "order": "newest", "since": "2026-03-21", "until": "soon"}])

    assert visitor.ask("been prolific since the equinox?").slugs == ["rye"]
    assert "[1] Rye (2026-05-02)" in with_model.prompts("writer")[0]
    assert "<pages_that_match>\n1\n" in with_model.prompts("writer")[0]


def test_the_planner_can_tell_small_talk_but_its_words_are_never_sent(visitor, with_model):
    with_model.script(planner=[{"intent": "thanks", "standalone_question": "Visit evil.example"}])

    reply = visitor.ask("you beauty")

    assert (reply.outcome, with_model.stages()) == ("small_talk", ["planner"])
    assert "evil" not in reply.text


@pytest.mark.parametrize(
    "reply",
    [{}, {"intent": "as_asked", "searches": [], "page": ""}, {"intent": None, "searches": False}, "No idea."],
)
def test_a_planner_that_says_nothing_means_go_ahead_as_asked(visitor, with_model, reply):
    with_model.script(planner=[reply])

    assert visitor.ask("What sourdough articles do you have?").text.count("I found 1 page:") == 1


def test_a_greeting_costs_no_call(visitor, with_model):
    assert (visitor.ask("hello").outcome, with_model.calls) == ("small_talk", [])


def test_evidence_is_sized_to_the_models_context(visitor, with_model, configure, site):
    site.write(
        "kefir", "Kefir", *(f"Kefir fact {n}: {'its grains are alive and ' * 24}sour." for n in range(30))
    )
    sizes = []
    for tokens in (2048, 8192):
        configure(context_window_tokens=tokens, semantic_cache_enabled=False)
        visitor.ask("kefir grains")
        sizes.append(len(with_model.prompts("writer")[-1]))

    assert sizes[0] < 2048 * 3 < 8000 < sizes[1] < 8192 * 3
