import asyncio
import csv
import json

import pytest

from chat.corpus.index import store
from chat.models import CacheEntry, ChatLog, Recording, Thread
from chat.runtime import loop
from chat.turn import saved_settings
from shadow.evaluation import asking
from shadow.models import ShadowRun

BREAD = {
    "question": "At what degrees do I bake sourdough bread?",
    "expected_pages": ["sourdough"],
    "answers": ["230"],
}
NO_ANSWER = {"question": "Who won the Zanzibar regatta?", "must_decline": True}
UNHELPFUL = "pipeline_engine=tests.support.engines.linking"  # It cites the page, and says nothing.


def scores(finished):
    return [result["scores"] for result in finished.json["results"]]


def test_each_case_is_a_real_turn_on_a_new_thread_that_leaves_no_cache_entry_or_shadow_run(
    evaluate, configure
):
    configure(shadow_mode_enabled=True)

    finished = evaluate([BREAD, BREAD], "--json")

    assert finished.status == 0
    logs = [ChatLog.objects.get(pk=result["trace_id"]) for result in finished.json["results"]]
    assert [(log.scope, log.cached, log.position) for log in logs] == [("eval", False, 1)] * 2
    assert (Thread.objects.count(), Recording.objects.count()) == (2, 2)
    assert not CacheEntry.objects.exists()
    assert not ShadowRun.objects.exists()


def test_each_measure_counts_only_the_cases_it_applies_to(evaluate):
    cases = [
        BREAD,
        BREAD | {"answers": ["451"]},
        NO_ANSWER,
        {"question": BREAD["question"], "must_decline": True},
    ]

    metrics = evaluate(cases, "--json").json["metrics"]

    assert {name: (share["hits"], share["cases"]) for name, share in metrics.items()} == {
        "passed": (2, 4),
        "evidence_recall": (1, 2),
        "page_cited": (2, 2),
        "answer_contained": (1, 2),
        "short_answer_contained": (1, 2),
        "answered": (2, 2),
        "declined_rightly": (1, 2),
    }


def test_earlier_questions_are_asked_first_on_the_same_thread(evaluate):
    case = {
        "history": ["What is a leveraged ETF?"],
        "question": "When does it reset?",
        "answers": ["every day"],
    }

    (result,) = evaluate([case], "--json").json["results"]

    log = ChatLog.objects.get(pk=result["trace_id"])
    assert (log.position, len(log.input_turns), result["scores"]["passed"]) == (2, 1, True)


def test_a_page_can_be_named_by_stem_file_path_or_url(evaluate):
    names = [
        "sourdough",
        "sourdough.md",
        "docker; sourdough",
        "/sourdough",
        "https://blog.example/sourdough/#part-1",
        "docker",
        "rye",
    ]

    finished = evaluate([BREAD | {"expected_pages": [name]} for name in names], "--json")

    assert [case["page_cited"] for case in scores(finished)] == [True] * 5 + [False] * 2
    assert "not in the index: rye." in finished.errors


@pytest.mark.parametrize(("count", "verdict", "status"), [(5, "too few cases to tell", 1), (6, "worse", 1)])
def test_a_loss_fails_the_gate_and_is_worse_once_there_are_enough_cases(evaluate, count, verdict, status):
    finished = evaluate([BREAD] * count, "--set", UNHELPFUL, "--against", "current", "--json")

    change = finished.json["comparison"]["differences"]["answer_contained"]
    assert (finished.json["verdict"], finished.status) == (verdict, status)
    assert (change["difference"], change["lost"], change["gained"]) == (-1, count, 0)
    assert loop.wait(saved_settings.current()).pipeline_engine == "builtin"


def test_a_fix_to_the_site_is_better_than_the_earlier_evaluation(evaluate, site, tmp_path):
    case = BREAD | {"answers": ["250"]}
    evaluate([case] * 6, "--out", tmp_path / "before")
    site.write("sourdough", "Baking sourdough", "Bake sourdough bread at 250 degrees.")

    finished = evaluate([NO_ANSWER | {"id": "new"}, *[case] * 6], "--against", tmp_path / "before")

    assert finished.status == 0
    assert ": better." in finished.output
    assert "6 pairs" in finished.output
    assert "did not score them: new." in finished.errors


def test_the_baseline_has_no_research_options_and_no_critic(evaluate, with_model, configure):
    configure(hyde_enabled=True)

    document = evaluate([BREAD], "--against", "baseline", "--json").json

    assert with_model.stages() == ["hyde", "writer", "critic", "writer"]
    assert document["comparison"]["differences"]["tokens"]["difference"] == 220


def test_a_failing_provider_is_no_quality_result_and_stops_the_run(evaluate, with_model):
    with_model.script(writer=[401] * 100)

    finished = evaluate([BREAD] * 20, "--against", "current", "--concurrency", 1, "--json")

    assert finished.status == 2
    assert "401" in finished.errors
    assert "sk-test-secret" not in finished.output + finished.errors
    assert (finished.json["verdict"], finished.json["metrics"]) == (None, {})
    assert len(with_model.calls) == asking.MAX_FAULTS_IN_A_ROW * asking.ATTEMPTS * 2


def test_one_passing_failure_is_tried_again(evaluate, with_model):
    with_model.script(writer=[401])

    finished = evaluate([BREAD], "--json")

    assert (finished.status, finished.json["results"][0]["outcome"]) == (0, "answered")


def test_a_spent_budget_is_no_quality_result(evaluate, with_model, configure, tmp_path):
    configure(daily_token_budget=200)

    finished = evaluate([BREAD] * 2, "--concurrency", 1, "--out", tmp_path / "out")

    assert finished.status == 2
    assert "1 of 2 cases could not be scored" in finished.errors
    assert "budget is spent" in finished.errors
    assert "earlier evaluation is incomplete" in evaluate([BREAD], "--against", tmp_path / "out").errors


def test_it_says_when_vectors_are_missing_or_the_index_moves(evaluate, site, with_model):
    async def edit_the_site():
        await asyncio.to_thread(site.in_thread, "rye", "Rye", "Rye is dense.")
        return "Bake it at 230 degrees. [1]"

    store.apply(site.source, [site.document("spelt", "Spelt", "Spelt is an old wheat.")])
    with_model.script(writer=[edit_the_site])

    errors = evaluate([BREAD]).errors

    assert "Only 8 of 9 passages have a vector" in errors
    assert "The index changed during the evaluation" in errors


def test_the_artifacts_keep_a_visitors_text_as_text(evaluate, tmp_path):
    question = '=HYPERLINK("x") <script>alert(1)</script> sourdough'

    evaluate([BREAD | {"question": question}], "--out", tmp_path / "out")

    document = json.loads((tmp_path / "out/evaluation.json").read_text())
    (row,) = csv.DictReader((tmp_path / "out/results.csv").read_text("utf-8-sig").splitlines(True))
    report = (tmp_path / "out/report.html").read_text()
    assert row["question"] == f"'{question}"
    assert "&lt;script&gt;" in report
    assert "<script" not in report
    assert document["results"][0]["trace_id"] == row["trace_id"]
    assert all(digest in report for digest in (document["dataset_hash"], document["index"]["hash"]))


def test_only_an_earlier_evaluation_is_overwritten(evaluate, tmp_path):
    (mine := tmp_path / "mine").mkdir()
    (mine / "evaluation.json").write_text("{}")

    assert evaluate([BREAD], "--out", mine).status == 2
    assert [file.read_text() for file in mine.iterdir()] == ["{}"]
    assert not ChatLog.objects.exists()
    assert [evaluate([BREAD], "--out", tmp_path / "out").status for _ in range(2)] == [0, 0]


def test_bad_input_is_told_apart_from_a_worse_result(evaluate, tmp_path):
    evaluate([BREAD], "--out", before := tmp_path / "before")
    refused = {
        "Did you mean hyde_enabled": evaluate([BREAD], "--set", "hyde_enable=true"),
        "No file or dataset is called nothing": evaluate("nothing"),
        "line 2: It has no question": evaluate([BREAD, {"answers": ["x"]}]),
        "has no evaluation.json": evaluate([BREAD], "--against", "baselin"),
        "none of these cases": evaluate([NO_ANSWER], "--against", before),
        "would overwrite": evaluate([BREAD], "--against", before, "--out", before),
        "File exists": evaluate([BREAD], "--out", before / "report.html"),
    }

    assert {cause: (run.status, cause in run.errors) for cause, run in refused.items()} == dict.fromkeys(
        refused, (2, True)
    )
    assert ChatLog.objects.count() == 1
