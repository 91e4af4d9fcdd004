"""Two trials of the same cases, case by case."""

import statistics
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from shadow.evaluation import intervals
from shadow.evaluation.cases import Case
from shadow.evaluation.intervals import Interval
from shadow.evaluation.results import COSTS, Result, Trial
from shadow.evaluation.scoring import MEASURES, Measure

Pair = tuple[Result, Result]
"""Before, and after."""


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    UNCLEAR = "too few cases to tell"


@dataclass(frozen=True, slots=True)
class Difference:
    before: float
    after: float
    difference: float
    """`after` less `before`."""
    interval: Interval | None
    """Of `difference` for a share, and of `median_change` for a cost."""
    pairs: int
    gained: int = 0
    lost: int = 0
    median_change: float | None = None
    """Of a cost, case by case. It need not even have the sign of the difference between the medians."""


@dataclass(frozen=True, slots=True)
class Comparison:
    against: str
    pairs: int
    differences: dict[str, Difference]
    reference: Trial


def counterparts(cases: Iterable[Case], earlier: Iterable[Result]) -> list[Result | None]:
    """For each case, the earlier result that asked and expected the same, whatever its id."""
    waiting: dict[Case, deque[Result]] = defaultdict(deque)
    for result in earlier:
        waiting[substance(result.case)].append(result)
    return [same.popleft() if (same := waiting[substance(case)]) else None for case in cases]


def substance(case: Case) -> Case:
    return replace(case, id="", lang="")


def compare(against: str, reference: Trial, results: Sequence[Result]) -> Comparison:
    earlier = counterparts((result.case for result in results), reference.results)
    pairs = [
        (old, new) for old, new in zip(earlier, results, strict=True) if old and old.scores and new.scores
    ]
    differences = {}
    for name in (measure.name for measure in MEASURES):
        if marks := [(old.scores[name], new.scores[name]) for old, new in pairs if name in new.scores]:
            differences[name] = of_marks(marks)
    differences |= {name: _of_cost(name, pairs) for name in COSTS if pairs}
    return Comparison(against, len(pairs), differences, reference)


def verdict(differences: dict[str, Difference]) -> Verdict:
    """A clear loss on one measure is not bought off by a gain on another."""
    found = set(beyond_chance(differences).values())
    return next((way for way in (Verdict.WORSE, Verdict.BETTER) if way in found), Verdict.UNCLEAR)


def beyond_chance(differences: dict[str, Difference]) -> dict[Measure, Verdict]:
    """`passed` goes by its own interval. The rest share one allowance, or chance would often move one."""
    deciding = {m: differences[m.name] for m in MEASURES if m.decides and m.name in differences}
    moved = {}
    for measure, change in deciding.items():
        one_of = 1 if measure.name == "passed" else max(1, len(deciding) - 1)
        low, high = intervals.of_paired_shares(change.gained, change.lost, change.pairs, one_of=one_of)
        if low > 0 or high < 0:
            moved[measure] = Verdict.BETTER if low > 0 else Verdict.WORSE
    return moved


def of_marks(marks: Sequence[tuple[bool, bool]]) -> Difference:
    count, gained, lost = len(marks), marks.count((False, True)), marks.count((True, False))
    before, after = (statistics.fmean(side) for side in zip(*marks, strict=True))
    interval = intervals.of_paired_shares(gained, lost, count)
    return Difference(before, after, (gained - lost) / count, interval, count, gained, lost)


def _of_cost(name: str, pairs: Sequence[Pair]) -> Difference:
    before, after = ([getattr(result, name) for result in side] for side in zip(*pairs, strict=True))
    changes = [new - old for old, new in zip(before, after, strict=True)]
    old, new, change = map(statistics.median, (before, after, changes))
    return Difference(old, new, new - old, intervals.of_median(changes), len(pairs), median_change=change)
