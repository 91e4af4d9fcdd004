import json

import pytest
from django.core.management import CommandError, call_command

from chat.models import Recording
from tests.support.chat import SITE
from tests.support.model_server import GOOD_CRITIQUE

pytestmark = pytest.mark.usefixtures("site")
DOCKER = "How do I install Docker?"
PAGE = ("--expect-page", f"{SITE}/docker")
TEXT = ("--expect-text", "Package  Manager")
RIGHT, WRONG = "Use the package manager. [1]", "Build it from source. [1]"
REJECT = GOOD_CRITIQUE | {"confidence": 0.1}


@pytest.fixture
def cause(capsys):
    def run(reply, *expectations):
        capsys.readouterr()
        call_command("diagnose", reply.trace_id, *expectations, "--json")
        report = json.loads(capsys.readouterr().out)
        assert report["evidence"]
        assert report["next_step"]
        return report["cause"]

    return run


def test_a_sound_answer_is_undetermined_cached_or_not(visitor, cause):
    for reply in (visitor.ask(DOCKER), visitor.ask(DOCKER)):
        assert {cause(reply), cause(reply, *PAGE), cause(reply, *TEXT)} == {"undetermined"}


def test_a_stored_answer_that_a_fresh_run_betters_is_the_cache(visitor, with_model, cause):
    with_model.script(writer=[WRONG, RIGHT, RIGHT])
    visitor.ask(DOCKER)
    hit = visitor.ask(DOCKER)

    assert (cause(hit, *TEXT), cause(hit)) == ("cache", "cache")


def test_a_hit_that_a_fresh_run_repeats_is_the_fault_of_the_run_that_wrote_it(visitor, with_model, cause):
    with_model.script(writer=[WRONG, WRONG])
    visitor.ask(DOCKER)

    assert cause(visitor.ask(DOCKER), *TEXT) == "writer"


def test_a_model_that_only_rewords_is_no_case_against_the_cache(visitor, with_model, cause):
    with_model.script(writer=[RIGHT, "Your distribution ships it, and a daemon has to be started. [1]"])
    visitor.ask(DOCKER)

    assert cause(visitor.ask(DOCKER)) == "undetermined"


def test_expected_words_are_matched_as_a_reader_would(visitor, with_model, cause):
    with_model.script(writer=["Bake it at 2300 degrees. [1]", "它會下跌。[1]"])
    bread, fund = visitor.ask("At how many degrees is sourdough baked?"), visitor.ask("正2 是什麼？")

    assert cause(bread, "--expect-text", "230", "--expect-page", "blog.example/sourdough/") == "writer"
    assert cause(fund, "--expect-text", "两倍") == "writer"


def test_a_search_led_away_by_the_thread_is_history(visitor, with_model, cause):
    visitor.ask("What is an ETF?", "t")
    with_model.script(planner=[{"standalone_question": "What is a leveraged ETF?"}])
    reply = visitor.ask(DOCKER, "t")

    assert (cause(reply, *PAGE), cause(reply, *TEXT), cause(reply)) == ("history",) * 3


def test_a_writer_is_misled_by_history_only_if_it_is_so_again(visitor, with_model, cause):
    visitor.ask("What is an ETF?", "t")
    with_model.script(writer=[WRONG, RIGHT, WRONG, RIGHT, RIGHT])
    reply = visitor.ask(DOCKER, "t")

    assert (cause(reply, *TEXT), cause(reply, *TEXT)) == ("history", "writer")


def test_a_page_edited_since_is_content_changed(visitor, site, cause):
    reply = visitor.ask(DOCKER)
    site.write("docker", "Installing Docker", "Install Docker with the convenience script.")

    assert {cause(reply), cause(reply, *PAGE), cause(reply, "--expect-text", "convenience")} == {
        "content_changed"
    }


def test_what_the_site_lacks_is_a_gap_until_it_is_written(visitor, site, cause):
    reply = visitor.ask("How is kefir fermented?")
    expected = ("--expect-page", f"{SITE}/kefir/")
    assert {cause(reply), cause(reply, *expected), cause(reply, "--expect-text", "grains")} == {"content_gap"}

    site.write("kefir", "Kefir", "Kefir is fermented with grains.")

    assert {cause(reply), cause(reply, *expected)} == {"content_changed"}


def test_a_passage_that_search_never_saw_is_retrieval(visitor, site, cause):
    site.store(
        *(
            site.document(f"d{n}", f"Docker note {n}", f"How do I install Docker, take {n}.")
            for n in range(40)
        )
    )

    assert cause(visitor.ask(DOCKER), "--expect-text", "wild yeast") == "retrieval"


def test_a_candidate_that_missed_the_evidence_is_ranking(visitor, site, cause):
    site.write("podman", "Containers", "Podman needs no daemon and " + "runs pods " * 40 + "unlike Docker.")

    assert cause(visitor.ask(DOCKER), "--expect-text", "Podman") == "ranking"


def test_a_wrong_draft_from_right_evidence_is_the_writer(visitor, staff, with_model, cause):
    with_model.script(writer=[WRONG, "NO_ANSWER", *["No citation."] * 3])
    accepted, declined, invalid = (staff.ask(DOCKER, cacheMode="bypass") for _ in range(3))

    assert {cause(accepted, *TEXT), cause(declined, *PAGE), cause(invalid)} == {"writer"}


def test_a_right_draft_that_was_rejected_is_the_gate(staff, with_model, cause):
    with_model.script(
        writer=[RIGHT, WRONG, RIGHT, RIGHT, RIGHT], critic=[REJECT, GOOD_CRITIQUE, *[REJECT] * 3]
    )
    replaced, degraded = (staff.ask(DOCKER, cacheMode="bypass") for _ in range(2))

    assert {cause(replaced, *TEXT), cause(degraded, *TEXT), cause(degraded)} == {"gate"}


def test_a_rejection_that_the_critic_repeats_proves_nothing(visitor, with_model, cause):
    with_model.script(critic=[REJECT] * 6)

    assert cause(visitor.ask(DOCKER)) == "undetermined"


@pytest.mark.parametrize("stage", ["writer", "critic"])
def test_a_model_that_failed_is_the_provider(visitor, with_model, cause, stage):
    with_model.script(**{"writer": [RIGHT]} | {stage: [401]})
    reply = visitor.ask(DOCKER)

    assert {cause(reply), cause(reply, *TEXT)} == {"provider"}


def test_with_no_recording_nothing_is_guessed(visitor, cause):
    reply = visitor.ask(DOCKER)
    Recording.objects.all().delete()

    assert cause(reply, "--expect-text", "Podman") == "undetermined"


def test_an_unknown_trace_id_is_an_error(transactional_db):
    with pytest.raises(CommandError, match="not a trace id"):
        call_command("diagnose", "nonsense")
