"""How often the 95% intervals of `askai evaluate` hold the truth, and how often its verdict errs.

python -m benchmarks.intervals
"""

import functools
import itertools
import math
import os

import django
import numpy as np

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "askai.settings")
django.setup()

from shadow.evaluation import comparison, intervals  # noqa: E402
from shadow.evaluation.scoring import MEASURES  # noqa: E402

SIZES = (3, 10, 30, 100, 600)
CHANCES = (0, 0.005, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.9)
DRAWS = 20_000
DECIDING = [measure.name for measure in MEASURES if measure.decides]

random = np.random.default_rng(0)
paired = intervals.of_paired_shares = functools.cache(intervals.of_paired_shares)
share = functools.cache(intervals.of_share)


def textbook(won, lost, count):
    """The mean difference, give or take 1.96 standard errors."""
    margin = 1.96 * math.sqrt(won + lost - (won - lost) ** 2 / count) / count
    return (won - lost) / count - margin, (won - lost) / count + margin


def covered(found, truth):
    return np.mean([low <= truth <= high for low, high in found])


def flips(count, win, lose, draws=DRAWS):
    return random.multinomial(count, [win, lose, max(0, 1 - win - lose)], draws)[:, :2].tolist()


def worst_paired(interval, count):
    chances = [pair for pair in itertools.product(CHANCES, repeat=2) if sum(pair) <= 1]
    return min(covered((interval(*f, count) for f in flips(count, *c)), c[0] - c[1]) for c in chances)


def worst_share(count):
    return min(
        covered((share(k, count) for k in random.binomial(count, p, DRAWS).tolist()), p) for p in CHANCES
    )


def skewed_median(count):
    found = [intervals.of_median(values) for values in random.lognormal(0, 2, (DRAWS // 4, count)).tolist()]
    return covered(found, 1) if found[0] else math.nan


def called_worse(count, win, lose, measures):
    """Each measure flips independently of the others, which gives chance the most openings."""

    def difference(won, lost):
        return comparison.Difference(0, 0, 0, None, count, won, lost)

    trials = zip(*(flips(count, win, lose) for _ in measures), strict=True)
    verdicts = (
        comparison.verdict({m: difference(*f) for m, f in zip(measures, t, strict=True)}) for t in trials
    )
    return np.mean([verdict is comparison.Verdict.WORSE for verdict in verdicts])


ROWS = {
    "Change in a share: worst coverage": functools.partial(worst_paired, paired),
    "The same, with the textbook interval": functools.partial(worst_paired, textbook),
    "A share: worst coverage": worst_share,
    "A median: coverage": skewed_median,
    "Called worse by chance": lambda count: called_worse(count, 0.05, 0.05, DECIDING),
    "Called worse when 10% of cases break": lambda count: called_worse(count, 0, 0.1, DECIDING[:1]),
}

if __name__ == "__main__":
    print("| Cases |", " | ".join(map(str, SIZES)), "|")
    for label, figure in ROWS.items():
        print(
            f"| {label} |",
            " | ".join(f"{figure(count):.1%}".replace("nan%", "none") for count in SIZES),
            "|",
            flush=True,
        )
