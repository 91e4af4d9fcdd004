"""The geometry of a bar plot, which `plot.html` draws as SVG in a box 100 units high."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

LEAST_HEIGHT = 1.5  # One failure beside thousands of answers must still show.


class Slot(NamedTuple):
    """One place on the time axis."""

    label: str
    url: str


class Segment(NamedTuple):
    series: str
    top: float
    height: float
    value: str


@dataclass(frozen=True, slots=True)
class Plot:
    title: str
    series: Sequence[str]
    columns: Sequence[tuple[Slot, list[Segment]]]
    ticks: Sequence[str]
    """From the top of the axis down."""

    @property
    def filled(self) -> list[tuple[int, Slot, list[Segment]]]:
        return [(x, slot, segments) for x, (slot, segments) in enumerate(self.columns) if segments]

    @property
    def labels(self) -> list[str]:
        return [self.columns[place][0].label for place in (0, len(self.columns) // 2, -1)]


def _ceiling(value: float) -> float:
    """A round number at or above the value, whose half is a whole number too."""
    unit = 10.0 ** math.floor(math.log10(max(value, 1)))
    return next(top for times in (1, 2, 3, 4, 5, 6, 8, 10) if (top := times * unit) >= value and top % 2 == 0)


def bars(
    title: str,
    series: Sequence[str],
    values: dict[Slot, Sequence[float | None]],
    show: Callable[[float], str],
    *,
    stacked: bool = True,
) -> Plot:
    """Each slot has a value for each series. Unless they are stacked, they are levels, lowest first."""
    rows = [[value or 0 for value in row] for row in values.values()]
    levels = [list(itertools.accumulate(row)) for row in rows] if stacked else rows
    top = _ceiling(max(level[-1] for level in levels))

    def segments(row: list[float], level: list[float]) -> list[Segment]:
        found, floor = [], 100.0
        for name, value, (low, high) in zip(series, row, itertools.pairwise([0, *level]), strict=True):
            if value:
                height = max(100 * (high - low) / top, LEAST_HEIGHT if high > low else 0)
                found.append(Segment(name, round(floor := floor - height, 2), round(height, 2), show(value)))
        return found

    columns = list(zip(values, map(segments, rows, levels), strict=True))
    return Plot(title, series, columns, [show(top), show(top / 2), "0"])
