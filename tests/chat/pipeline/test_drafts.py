import json

import pytest

from tests.support.model_server import GOOD_CRITIQUE, Truncated

pytestmark = pytest.mark.usefixtures("site")
QUESTION = "How do I install Docker?"
GOOD = "Use the package manager. [1]"


@pytest.mark.parametrize(
    ("draft", "reason"),
    [
        ("Use a UNSENT script. [7]", "[7] is not in the evidence"),
        ("Use a UNSENT script.", "no citation"),
        ("Run UNSENT [1]\n\n```sh\napt install", "code fence is never closed"),
        ("", "empty"),
        (Truncated("Use UNSENT. [1] Then start"), "cut off"),
        ("請使用 UNSENT 套件管理員來安裝。[1]", "Write it in English"),
    ],
)
def test_an_invalid_draft_is_never_sent_and_its_retry_is_told_why(visitor, with_model, draft, reason):
    with_model.script(writer=[draft, GOOD])

    reply = visitor.ask(QUESTION)

    assert "UNSENT" not in reply.response.text
    assert reply.agents[2:] == ["Writer", "Validation", "Writer", "Validation", "Critic"]
    assert reason in with_model.prompts("writer")[1]
    assert reply.text.startswith("Use the package manager.")


@pytest.mark.parametrize(
    ("critique", "reason"),
    [
        (GOOD_CRITIQUE | {"confidence": 0.59}, "confidence was judged 0.59"),
        (GOOD_CRITIQUE | {"answer_relevance": 0.74}, "answer relevance"),
        (GOOD_CRITIQUE | {"intent_alignment": 0.74}, "intent alignment"),
        (GOOD_CRITIQUE | {"drift_detected": True}, "drifts"),
        (GOOD_CRITIQUE | {"ungrounded_claims": ["It is free"]}, "does not support: It is free"),
        (GOOD_CRITIQUE | {"confidence": 95}, "could not be read"),
        ({"confidence": 0.9}, "could not be read"),
        ("Looks fine to me!", "could not be read"),
    ],
)
def test_the_critic_rejects_and_the_retry_is_told_why(visitor, with_model, critique, reason):
    with_model.script(writer=["UNSENT. [1]", GOOD], critic=[critique])

    reply = visitor.ask(QUESTION)

    assert "UNSENT" not in reply.response.text
    assert reason in with_model.prompts("writer")[1]


def test_a_critique_at_the_thresholds_passes_even_wrapped_in_prose(visitor, with_model):
    least = GOOD_CRITIQUE | {"confidence": 0.6, "answer_relevance": 0.75, "intent_alignment": 0.75}
    with_model.script(critic=[f"Here {{it}} is:\n```json\n{json.dumps(least)}\n```\nHope that helps."])

    assert visitor.ask(QUESTION).done["confidence"] == 0.6


def test_after_three_rejected_drafts_the_answer_is_quotes(visitor, with_model):
    with_model.script(writer=["UNSENT. [1]"] * 4, critic=[GOOD_CRITIQUE | {"confidence": 0.1}] * 4)

    reply = visitor.ask(QUESTION)

    assert (reply.outcome, reply.done["confidence"], reply.slugs) == ("degraded", None, ["docker"])
    assert (reply.agents.count("Writer"), reply.agents[-1]) == (3, "Fallback")
    assert "UNSENT" not in reply.response.text
    assert "> Install Docker with the package manager" in reply.text
    assert [draft.rejected_by for draft in reply.log.recording.load().drafts] == ["Critic"] * 3


def test_a_draft_that_the_critic_could_not_judge_is_not_sent(visitor, with_model):
    with_model.script(writer=["UNSENT. [1]"], critic=[401])

    reply = visitor.ask(QUESTION)

    assert reply.outcome == "degraded"
    assert "UNSENT" not in reply.response.text


def test_with_the_critic_off_confidence_is_null(visitor, with_model, configure):
    configure(critic_enabled=False)

    reply = visitor.ask(QUESTION)

    assert (reply.outcome, reply.done["confidence"], with_model.stages()) == ("answered", None, ["writer"])


def test_a_writer_that_finds_no_answer_declines(visitor, with_model):
    with_model.script(writer=["NO_ANSWER"])

    reply = visitor.ask(QUESTION)

    assert (reply.outcome, reply.slugs) == ("declined", [])
    assert "NO_ANSWER" not in reply.text


def test_a_draft_that_answers_in_part_and_a_critique_with_null_lists_are_taken(visitor, with_model):
    with_model.script(
        writer=[f"{GOOD} NO_ANSWER"], critic=[GOOD_CRITIQUE | {"ungrounded_claims": None, "gaps": "None"}]
    )

    reply = visitor.ask(QUESTION)

    assert (reply.outcome, reply.agents.count("Writer")) == ("answered", 1)
    assert "NO_ANSWER" not in reply.text


def test_a_catalogue_keeps_a_pages_own_links_out(visitor, site):
    site.write("rye", "Rye `[a](//b.example)", "Rye.", description="See [this](https://b.example/) `<b>")

    (token,) = visitor.ask("What rye articles do you have?").all("token")

    assert (token["html"].count("<a "), "See this" in token["text"]) == (1, True)


def test_reasoning_never_reaches_the_visitor(visitor, with_model):
    with_model.script(writer=[f"<think>UNSENT [5]</think>\n{GOOD}"])

    reply = visitor.ask(QUESTION)

    assert reply.outcome == "answered"
    assert "UNSENT" not in reply.response.text


def test_a_catalogue_with_a_model_is_an_introduction_and_the_whole_list(visitor, with_model, site):
    site.store(
        *(site.document(f"rye-{n}", f"Rye loaf {n}", f"Rye number {n}.", tags=("rye",)) for n in range(12))
    )

    with_model.script(writer=["These pages are about rye."])
    reply = visitor.ask("What rye articles do you have?")

    assert (reply.outcome, len(reply.slugs)) == ("answered", 10)
    assert "I found 12 pages" in reply.text
    assert reply.text.count(". [Rye loaf") == 10


def test_hyde_and_multi_query_shape_the_search_and_may_fail(visitor, with_model, configure):
    configure(hyde_enabled=True, multi_query_enabled=True)
    with_model.script(hyde=["Start the daemon.", 401], multi_query=[{"queries": ["Docker setup"]}])

    expanded, partial = visitor.ask(QUESTION), visitor.ask("How does sourdough bread rise?")

    request = expanded.log.recording.load().searches[0].request
    assert (request.hypothetical, request.rewordings) == ("Start the daemon.", ("Docker setup",))
    assert (partial.outcome, partial.all("agent_step")[1]["hyde_failed"]) == ("answered", True)


def test_a_refusal_in_prose_is_a_decline_at_the_first_draft(visitor, with_model):
    with_model.script(writer=["I'm sorry, the evidence does not say."] * 3)

    assert (visitor.ask(QUESTION).outcome, with_model.stages().count("writer")) == ("declined", 1)


def test_an_echo_is_rejected_by_rule_and_is_not_shown_to_the_writer_again(visitor, with_model):
    with_model.script(writer=["<evidence>\nUNSENT [1]\n</evidence>", GOOD])

    reply = visitor.ask(QUESTION)

    assert (reply.outcome, with_model.stages()) == ("answered", ["writer", "writer", "critic"])
    assert "It repeats the prompt" in with_model.prompts("writer")[1]
    assert "UNSENT" not in with_model.prompts("writer")[1] + reply.response.text


ZEROS = GOOD_CRITIQUE | {"confidence": 0, "answer_relevance": 0, "intent_alignment": 0}


@pytest.mark.parametrize(
    "script",
    [
        {"writer": ["Use a script. [7]"] * 2},
        {"writer": ["<question> [1]", "<evidence> [1]"]},
        {"writer": ["One way. [1]", "Another. [1]"], "critic": [ZEROS, "Fine!"]},
    ],
)
def test_there_is_no_third_draft_when_it_could_not_help(visitor, with_model, script):
    with_model.script(**script)

    assert (visitor.ask(QUESTION).outcome, with_model.stages().count("writer")) == ("degraded", 2)


def test_a_writer_that_will_not_cite_has_its_draft_cited_by_rule_and_judged(visitor, with_model):
    with_model.script(writer=["Install it with your package manager.", "Just install it."])

    reply = visitor.ask(QUESTION)

    assert (reply.slugs, with_model.stages()) == (["docker"], ["writer", "writer", "critic"])
    assert reply.text.startswith("Install it with your package manager. [[1]]")
