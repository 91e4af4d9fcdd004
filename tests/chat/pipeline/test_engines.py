import pytest
from django.core.management import call_command

pytestmark = pytest.mark.usefixtures("site")
QUESTION = "How do I install Docker?"


@pytest.fixture
def langgraph(configure, with_model):
    configure(pipeline_engine="examples.langgraph_engine.answer")


def test_the_langgraph_example_gets_the_stream_cache_logs_and_replay(visitor, langgraph, capsys):
    reply = visitor.ask(QUESTION, "t")

    assert (reply.outcome, reply.slugs, reply.done["confidence"]) == ("answered", ["docker"], None)
    assert reply.agents == ["Research", "Writer", "Validation"]
    assert {step.name: step.mapping for step in reply.log.steps.all()} == {
        "Planner": "unobserved",
        "Research": "mapped",
        "Writer": "fallback",
        "Validation": "mapped",
        "Critic": "unobserved",
    }
    assert visitor.ask(QUESTION, "t").cached
    call_command("replay_thread", "t")
    assert capsys.readouterr().out.count("identical") == 2


@pytest.mark.parametrize(("draft", "outcome"), [("NO_ANSWER", "declined"), (401, "degraded")])
def test_an_own_engine_declines_and_degrades_as_ours_does(visitor, langgraph, with_model, draft, outcome):
    with_model.script(writer=[draft])

    assert visitor.ask(QUESTION).outcome == outcome


def test_an_own_engines_drafts_are_held_back(visitor, configure):
    configure(pipeline_engine="tests.support.engines.leaky")

    reply = visitor.ask(QUESTION)

    assert "secret draft" not in reply.response.text
    assert (reply.outcome, reply.all("agent_step")[1]["words"]) == ("degraded", 4)


def test_an_own_engine_cannot_link_outside_the_site(visitor, configure):
    configure(pipeline_engine="tests.support.engines.linking")

    assert visitor.ask(QUESTION).text.startswith("See this. [[1]]")
