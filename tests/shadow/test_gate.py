import pytest

from shadow.evaluation import comparison, tables
from shadow.evaluation.cases import Case
from shadow.evaluation.results import Result
from tests.shadow.test_evaluate import BREAD, NO_ANSWER, UNHELPFUL

CASES = [BREAD | {"id": "bread"}, NO_ANSWER, BREAD | {"id": "never", "answers": ["451"]}]
RIGHT, WRONG = "Bake it at 230 degrees. [1]", "Bake it until it is brown. [1]"


@pytest.fixture
def bake_at(site):
    return lambda heat: site.write(
        "sourdough", "Baking sourdough", f"Bake sourdough bread at {heat} degrees."
    )


def test_a_case_that_broke_fails_every_run_until_it_is_mended(evaluate, bake_at):
    assert evaluate(CASES).status == 0
    bake_at(250)

    first, second = evaluate(CASES), evaluate(CASES[::-1], "--json")

    assert (first.status, second.status, second.json["broken"]) == (1, 1, ["bread"])
    assert "Passed before, and now failed twice: bread." in first.output
    bake_at(230)
    assert evaluate(CASES).status == 0


def test_a_loss_can_be_accepted(evaluate, bake_at):
    evaluate(CASES)
    bake_at(250)

    assert [evaluate(CASES, *flags).status for flags in ([], ["--accept"], [])] == [1, 0, 0]


def test_neither_a_failing_run_nor_a_trial_of_settings_sets_the_standard(evaluate, bake_at, configure):
    evaluate(CASES)
    bake_at(451)
    assert evaluate(CASES).status == 1
    assert evaluate(CASES[2:], "--set", "page_index_enabled=false").status == 0
    bake_at(230)

    assert [evaluate(CASES, *flags).status for flags in ([], ["--set", UNHELPFUL], [])] == [0, 1, 0]


def test_comparing_with_a_run_that_failed_the_gate_fails_it_again(evaluate, bake_at, tmp_path):
    evaluate(CASES, "--out", tmp_path / "0")
    bake_at(250)

    runs = [
        evaluate(CASES, "--against", tmp_path / f"{n}", "--out", tmp_path / f"{n + 1}", "--json")
        for n in (0, 1)
    ]

    assert [(run.status, run.json["verdict"]) for run in runs] == [(1, "too few cases to tell")] * 2


@pytest.mark.parametrize(("again", "status"), [([RIGHT], 0), ([WRONG], 1), ([401, 401], 2)])
def test_a_lost_case_is_asked_again_before_it_fails_the_gate(evaluate, with_model, again, status):
    with_model.script(writer=[RIGHT, WRONG, *again])
    evaluate([BREAD])

    finished = evaluate([BREAD], "--json")

    assert (finished.status, "passed when asked again" in finished.errors) == (status, status == 0)
    assert not finished.json["results"][0]["scores"].get("passed")


def test_a_page_can_be_expected_by_its_title(evaluate):
    assert "1 of 1 cases passed" in evaluate([BREAD | {"expected_pages": ["Baking Sourdough"]}]).output


def test_forbidden_text_that_may_be_a_list_is_pointed_out(evaluate):
    cases = [
        BREAD | {"id": name, "forbidden_text": text} for name, text in (("a", "230, yeast"), ("b", "1,000"))
    ]

    assert "give its items apart: a." in evaluate(cases).errors


def test_a_costs_change_is_its_after_less_its_before():
    def results(*latencies):
        return [Result(Case("", f"{n}"), latency_ms=latency) for n, latency in enumerate(latencies)]

    change = comparison._of_cost(
        "latency_ms", list(zip(results(98, 157.5, 160), results(119.5, 60, 190), strict=True))
    )

    medians, by_case = tables._cost_rows("latency_ms", change)
    assert (medians[1:4], by_case[1:4]) == (("157.5", "119.5", "-38.0"), ("", "", "+21.5"))


def test_an_invisible_character_does_not_hide_forbidden_text(evaluate):
    assert "0 of 1 cases passed" in evaluate([BREAD | {"forbidden_text": "230\u200b degrees"}]).output
