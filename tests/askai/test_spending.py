"""The trials of benchmarks/spending.py, on two real web processes."""

import pytest

from benchmarks import spending


@pytest.fixture(scope="module")
def trials():
    with spending.trials() as made:
        yield made


def test_a_crowd_shares_one_run_though_its_first_visitor_leaves(trials):
    report = trials.one_new_question()

    assert (report["calls"], report["outcomes"], report["threads"]) == (2, {"answered": 199}, 200)
    assert report["logs"] == {"completed": 199, "abandoned": 1}
    assert report["counted"] == report["billed"]


def test_a_crowd_that_is_still_arriving_as_the_run_ends_makes_no_other(trials):
    report = trials.one_new_question_all_at_once()

    assert (report["calls"], report["outcomes"]) == (2, {"answered": 200})


def test_a_crowd_keeps_to_a_small_budget(trials):
    report = trials.small_budget()

    assert 9000 <= report["billed"] == report["counted"] <= 11_000
    assert report["outcomes"].keys() == {"answered", "degraded"}
    assert (report["calls"], report["held"]) == (2 * report["outcomes"]["answered"], 0)


def test_calls_whose_visitors_left_are_counted(trials):
    report = trials.visitors_leave()

    assert (report["logs"], report["held"]) == ({"abandoned": 20}, 0)
    assert report["counted"] == pytest.approx(report["billed"], rel=0.2)


def test_one_visitor_takes_a_bounded_share(trials):
    report = trials.one_visitor()

    assert 0.045 <= report["billed"] / 400_000 <= 0.06
    assert report["another_visitor"] == "answered"


def test_evaluations_and_backtests_leave_the_visitors_budget_alone(trials):
    report = trials.evaluation_and_backtest()

    assert 0 < report["backtest"] < report["with_evaluation"] <= 11_000
    assert (report["of_visitors_budget"], report["next_visitor"]) == (0, "answered")


def test_a_killed_process_keeps_neither_its_claim_nor_its_reservation(trials):
    report = trials.process_killed(wait_for_deadline=False)

    assert (report["outcomes"], report["calls"]) == ({"answered": 20}, 3)
    assert (report["held_by_the_dead"] > 0, report["held"]) == (True, 0)
    assert report["counted"] == pytest.approx(report["billed"], rel=0.1)
