"""95% intervals that keep their coverage on a handful of cases, where the usual ones do not."""

import math
import statistics
from collections.abc import Callable, Sequence

Interval = tuple[float, float]

_TAIL = 0.025


def of_share(hits: int, count: int) -> Interval:
    """Clopper and Pearson's exact interval."""

    def plausible(share: float) -> bool:
        masses = _binomial(count, share)
        return min(sum(masses[: hits + 1]), sum(masses[hits:])) > _TAIL

    return _edge(plausible, hits / count, 0), _edge(plausible, hits / count, 1)


def of_paired_shares(gained: int, lost: int, count: int, *, one_of: int = 1) -> Interval:
    """Tango's score interval for the change in a share, with a continuity correction.

    As `one_of` several, it is widened so that all of them hold together (Bonferroni).
    """
    z = statistics.NormalDist().inv_cdf(1 - _TAIL / one_of)

    def plausible(change: float) -> bool:
        # The likeliest share of lost cases, given this change, solves a quadratic.
        linear = (2 * count - gained + lost) * change - gained - lost
        root = math.sqrt(max(0, linear**2 + 8 * count * lost * change * (1 - change)))
        variance = count * ((root - linear) / (2 * count) + change * (1 - change))
        return abs(gained - lost - count * change) - 1 <= z * math.sqrt(max(0, variance))

    observed = (gained - lost) / count
    return _edge(plausible, observed, -1), _edge(plausible, observed, 1)


def of_median(values: Sequence[float]) -> Interval | None:
    """From order statistics, so it holds however skewed the values are. None for fewer than six."""
    ordered, outside, tail = sorted(values), -1, 0.0
    for mass in _binomial(len(values), 0.5):
        tail += mass
        if tail > _TAIL:
            break
        outside += 1
    return (ordered[outside], ordered[-1 - outside]) if outside >= 0 else None


def _binomial(count: int, share: float) -> list[float]:
    """The chance of each number of hits. In logarithms, since the factorials overflow."""
    whole, hit, miss = math.lgamma(count + 1), math.log(share), math.log1p(-share)
    return [
        math.exp(whole - math.lgamma(k + 1) - math.lgamma(count - k + 1) + k * hit + (count - k) * miss)
        for k in range(count + 1)
    ]


def _edge(plausible: Callable[[float], bool], inside: float, outside: float) -> float:
    """Where values stop being plausible, by bisection."""
    while abs(outside - inside) > 1e-7:
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if plausible(middle) else (inside, middle)
    return outside
