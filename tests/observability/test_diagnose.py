import json
import re

import pytest
from django.core.management import CommandError, call_command

from chat.corpus.ingest import sync
from chat.models import Recording, Source
from observability.diagnosis.advice import FOR_CAUSE
from observability.diagnosis.diagnose import diagnose
from observability.diagnosis.report import Cause
from observability.expectations import Expectation
from tests.support.chat import PAGES, SITE
from tests.support.model_server import GOOD_CRITIQUE

pytestmark = pytest.mark.usefixtures("site")
DOCKER, BREAD = "How do I install Docker?", "At how many degrees is sourdough baked?"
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


def test_a_passage_is_picked_by_its_number_and_leads_to_a_fix(visitor, site, capsys):
    site.write("podman", "Containers", "Podman needs no daemon and " + "runs pods " * 40 + "unlike Docker.")
    trace = visitor.ask(DOCKER).trace_id
    with pytest.raises(CommandError, match="without it first"):
        call_command("diagnose", trace, "--pick", "1")
    call_command("diagnose", trace, "--search", "podman pods")
    assert "1. Containers" in capsys.readouterr().out
    with pytest.raises(CommandError, match="takes 1 to 5"):
        call_command("diagnose", trace, "--pick", "0")

    call_command("diagnose", trace, "--pick", "1")

    printed = capsys.readouterr().out
    assert printed.startswith("cause: ranking")
    assert printed.endswith(f"askai fix {trace} --page {SITE}/podman/\n")


@pytest.mark.parametrize(
    "name", ["Baking sourdough", "https://www.blog.example/sourdough", "sourdouhg", "Bakng sourdough"]
)
def test_a_page_by_any_name_is_no_gap(visitor, name):
    found = diagnose(visitor.ask(DOCKER).log, Expectation(name))

    assert found.cause in ("retrieval", "ranking")
    assert found.page == f"{SITE}/sourdough/"


@pytest.mark.parametrize(
    "expected",
    [
        Expectation("no-such-page"),
        Expectation("docker", "wild yeast"),
        Expectation(text="yeast makes sourdough bread rise"),
    ],
)
def test_a_wrong_name_or_a_paraphrase_shows_no_gap(visitor, expected):
    found = diagnose(visitor.ask(DOCKER).log, expected)

    assert (found.cause, len(found.passages)) == ("undetermined", 5)


def test_a_unit_may_be_spaced_either_way(visitor, site, cause):
    site.write("tea", "Green tea", "Steep the leaves at 88 °C.")

    assert cause(visitor.ask(DOCKER), "--expect-text", "88°C") in ("retrieval", "ranking")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "tea.md").write_text("# Green tea\n\nSteep green tea for two minutes.")
    (tmp_path / "a-draft.md").write_text(
        "---\ntitle: Kefir\ndraft: true\n---\nKefir is fermented with grains."
    )
    (tmp_path / "miso.md").write_text("# Miso\n\nMiso is aged with koji.")
    sync.sync_source(Source.at(str(tmp_path), "https://tea.example", exclude=["miso.md"]))
    return tmp_path


@pytest.mark.parametrize(
    ("question", "page", "text"),
    [
        ("How is kefir fermented?", "Kefir", "grains"),
        ("How is miso aged?", "https://tea.example/miso/", "koji"),
    ],
)
def test_a_draft_or_an_excluded_page_was_left_out(folder, visitor, cause, question, page, text):
    reply = visitor.ask(question)

    assert {cause(reply), cause(reply, "--expect-page", page), cause(reply, "--expect-text", text)} == {
        "left_out"
    }


def test_a_drafts_name_is_not_taken_for_a_slip_in_another(folder, visitor, cause):
    (folder / "2020-01-01-sourdoughs.md").write_text("---\ndraft: true\n---\nRye and spelt.")

    assert cause(visitor.ask(DOCKER), "--expect-page", f"{SITE}/sourdoughs/") == "left_out"


def test_an_edit_or_a_new_page_awaits_a_sync(folder, visitor, cause):
    (folder / "tea.md").write_text("# Green tea\n\nSteep green tea for ninety seconds.")
    (folder / "natto.md").write_text("# Natto\n\nNatto is incubated overnight.")
    stale, declined = visitor.ask("How long do I steep green tea?"), visitor.ask("How is natto incubated?")

    for reply, page, text in ((stale, "tea", "ninety seconds"), (declined, "natto", "overnight")):
        found = {cause(reply), cause(reply, "--expect-page", page), cause(reply, "--expect-text", text)}
        assert found == {"not_synced"}


def test_a_new_subject_that_the_thread_drowned_is_history_after_any_edit(visitor, site, with_model, cause):
    site.write("coffee", "Pour-over coffee", "Coffee that tastes sour is under-extracted, so grind finer.")
    visitor.ask("What is an ETF?", "t")
    with_model.script(planner=[{"standalone_question": "What is an ETF?"}])
    reply = visitor.ask("And my coffee tastes sour, why?", "t")
    assert cause(reply) == "history"

    site.write("docker", "Installing Docker", "Use the convenience script.")
    assert cause(reply) == "history"


def test_an_edit_to_another_part_of_the_cited_page_is_no_cause(visitor, site, cause):
    reply = visitor.ask(DOCKER)
    site.write("docker", *PAGES["docker"], "Thanks for reading.")

    assert {cause(reply), cause(reply, *PAGE)} == {"undetermined"}


def test_a_cached_answer_with_a_wrong_number_is_the_cache_though_its_page_is_right(
    visitor, with_model, cause
):
    with_model.script(
        writer=["Bake sourdough at 180 degrees. [1]", *["Bake sourdough at 230 degrees. [1]"] * 2]
    )
    visitor.ask(BREAD)
    hit = visitor.ask(BREAD)

    assert {cause(hit), cause(hit, "--expect-page", "sourdough")} == {"cache"}


def test_a_fresh_answer_that_cannot_be_judged_is_shown_and_not_called_no_better(visitor, with_model):
    with_model.script(writer=["Start its daemon. [1]", RIGHT])
    visitor.ask(DOCKER)

    found = diagnose(visitor.ask(DOCKER).log, Expectation())

    assert found.cause == "undetermined"
    assert "Use the package manager" in found.evidence[1].fact
    assert "evict" in found.next_step


@pytest.mark.parametrize(
    "plan", [{"intent": "hello"}, {"intent": "list", "topic": "ETF"}, {"intent": "site"}]
)
def test_a_question_taken_for_something_else_is_intent(visitor, with_model, cause, plan):
    visitor.ask("hello", "t")
    with_model.script(planner=[plan])
    reply = visitor.ask(DOCKER, "t")

    assert cause(reply, *PAGE) == "intent"


def test_a_slip_that_was_corrected_to_the_wrong_word_is_spelling(visitor, site, cause):
    site.write("batter", "Batter", "Batter is flour and milk. Rest the batter.")
    site.write("butter", "Dairy", "Cream is churned into butter, which keeps for weeks in a cold larder.")

    assert cause(visitor.ask("What is bstter?"), "--expect-page", "butter") == "spelling"


def test_the_page_that_the_visitor_was_on_can_pull_the_search_away(visitor, cause):
    reply = visitor.ask("Does it pay dividends?", page_url=f"{SITE}/leveraged/")

    assert cause(reply, "--expect-text", "reinvests") == "current_page"


def test_a_passage_that_came_first_but_was_not_used_is_unsure(visitor, cause):
    reply = visitor.ask("Which kombucha scoby outcompetes yeast?")

    assert (reply.outcome, cause(reply, "--expect-page", "sourdough")) == ("declined", "unsure")


def test_a_rank_is_not_blamed_where_the_page_alone_would_be_declined(visitor, site):
    site.write("tea", "Tea", "Green leaves keep for a year, in a tin and far from any yeast, damp or light.")
    reply = visitor.ask("Which kombucha scoby outcompetes yeast?")

    found = diagnose(reply.log, Expectation("tea"))

    assert (reply.outcome, found.cause, found.evidence[-1].layer) == ("declined", "unsure", "rerun")
    assert "ranked that page 2 of" in found.evidence[-2].fact


@pytest.mark.parametrize(
    "question", ["Which kombucha scoby outcompetes a dividend?", "What is the expense ratio?"]
)
def test_the_cause_is_the_same_whichever_wrong_passage_of_the_page_is_picked(visitor, question):
    reply = visitor.ask(question)
    unquoted = [
        hit for hit in diagnose(reply.log, Expectation(f"{SITE}/etf/")).passages if hit.text not in reply.text
    ]

    causes = [diagnose(reply.log, Expectation.of(hit)).cause for hit in unquoted]

    assert causes == (["unsure"] * 3 if reply.outcome == "declined" else ["quote"] * 2)


def test_a_wrong_correction_is_told_even_where_it_is_not_the_cause(visitor):
    found = diagnose(visitor.ask("How is Dockr installed?").log, Expectation("sourdough"))

    assert found.cause != "spelling"
    assert "“Dockr” was corrected to “docker”." in [finding.fact for finding in found.evidence]


def test_the_wrong_part_of_the_right_passage_is_the_quote_and_its_advice_needs_no_model(visitor, site):
    filler = " ".join(f"Step {n} of the brew takes patience and a steady hand." for n in range(20))
    site.write("tea", "Green tea", f"Green tea is steeped with care. {filler} Use 88 °C.")
    log = visitor.ask("How is green tea steeped?").log
    picked = Expectation.of(diagnose(log, Expectation()).passages[0])

    for expected in (picked, Expectation(text="88°C")):
        found = diagnose(log, expected)
        assert found.cause == "quote"
        assert "model" not in found.next_step


@pytest.mark.parametrize("cause", Cause)
def test_advice_names_no_flag_and_no_model_setting_without_a_model(cause):
    assert not re.search("--|askai ", FOR_CAUSE[cause].worded(has_model=True))
    assert "`" not in FOR_CAUSE[cause].worded(has_model=False)


@pytest.mark.parametrize(
    "remedy", [("--answer", "Ask a friend."), ("--page", "etf"), ("--exclude", "docker")]
)
def test_the_owners_own_fix_can_be_the_cause(visitor, cause, remedy):
    call_command("fix", visitor.ask(DOCKER).trace_id, *remedy)

    assert cause(visitor.ask(DOCKER), *PAGE) == "fix"


def test_a_fix_made_since_is_no_change_of_content(visitor, cause):
    reply = visitor.ask("Which temperature suits a loaf?")
    call_command("fix", reply.trace_id, "--page", "sourdough")

    assert "content_changed" not in {cause(reply), cause(reply, "--expect-page", "sourdough")}


def test_a_decline_after_the_writers_model_failed_is_the_provider(visitor, with_model, cause):
    with_model.script(writer=[401])
    reply = visitor.ask("Which kombucha scoby outcompetes yeast?")

    assert reply.outcome == "declined"
    assert {cause(reply), cause(reply, "--expect-text", "wild yeast")} == {"provider"}
