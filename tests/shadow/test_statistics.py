import math

import pytest

from shadow.evaluation import comparison, intervals
from shadow.evaluation.comparison import Verdict


def test_a_share_has_its_exact_interval():
    assert intervals.of_share(10, 10) == pytest.approx((0.025 ** (1 / 10), 1), abs=1e-6)
    assert intervals.of_share(0, 1) == pytest.approx((0, 0.975), abs=1e-6)


@pytest.mark.parametrize("count", [1, 4, 10, 25])
def test_a_paired_interval_covers_the_truth_at_least_95_times_in_100(count):
    outcomes = [(won, lost) for won in range(count + 1) for lost in range(count + 1 - won)]
    found = {outcome: intervals.of_paired_shares(*outcome, count) for outcome in outcomes}
    chances = [0, 0.01, 0.05, 0.2, 0.45]

    for win, lose in [*((a, b) for a in chances for b in chances), (0.9, 0.02)]:
        covered = sum(
            math.comb(count, won) * math.comb(count - won, lost)
            * win**won * lose**lost * (1 - win - lose) ** (count - won - lost)
            for (won, lost), (low, high) in found.items()
            if low <= win - lose <= high
        )  # fmt: skip
        assert covered >= 0.95, (win, lose)


def test_a_paired_interval_is_no_wider_than_it_needs_to_be():
    wald = 1.96 * math.sqrt(600 + 400 - 200**2 / 10_000) / 10_000

    assert intervals.of_paired_shares(600, 400, 10_000) == pytest.approx((0.02 - wald, 0.02 + wald), abs=2e-4)


def test_a_median_has_no_interval_below_six_values():
    assert intervals.of_median(range(5)) is None
    assert intervals.of_median(range(6)) == (0, 5)
    assert intervals.of_median(range(1, 101)) == (40, 61)


def test_a_clear_loss_is_not_bought_off_by_a_gain():
    gain, loss = comparison.of_marks([(False, True)] * 50), comparison.of_marks([(True, False)] * 6)

    assert comparison.verdict({"passed": gain, "declined_rightly": loss}) is Verdict.WORSE
    assert comparison.verdict({"passed": gain, "short_answer_contained": loss}) is Verdict.BETTER


def test_one_measure_among_many_needs_more_evidence_than_passing_does():
    steady = dict.fromkeys(("passed", "page_cited", "answered"), comparison.of_marks([(True, True)] * 20))
    slight, heavy = (comparison.of_marks([(True, False)] * lost) for lost in (6, 9))

    assert comparison.verdict(steady | {"passed": slight}) is Verdict.WORSE
    assert comparison.verdict(steady | {"evidence_recall": slight}) is Verdict.UNCLEAR
    assert comparison.verdict(steady | {"evidence_recall": heavy}) is Verdict.WORSE
