"""An evaluation in words and rows, for the terminal and the report alike."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from django.template.defaultfilters import pluralize

from shadow.evaluation.comparison import Comparison, Difference, Verdict, beyond_chance
from shadow.evaluation.evaluation import Evaluation, some
from shadow.evaluation.results import COSTS, Trial
from shadow.evaluation.scoring import MEASURES

Figure = TypeVar("Figure")

_LABELS = {measure.name: measure.label for measure in MEASURES}


@dataclass(frozen=True, slots=True)
class Table:
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]


def tables(evaluation: Evaluation) -> list[Table]:
    found = [_metrics(evaluation), _costs(evaluation)]
    if evaluation.comparison:
        found += [_differences(evaluation.comparison), _changes(evaluation.comparison.reference, evaluation)]
    return [table for table in found if table.rows]


def conclusion(evaluation: Evaluation) -> str:
    if not evaluation.broken:
        return _overall(evaluation)
    broken = f"Passed before, and now failed twice: {some(evaluation.broken)}."
    return f"{_overall(evaluation)} {broken}"


def _overall(evaluation: Evaluation) -> str:
    compared = evaluation.comparison
    if not evaluation.complete:
        faults = evaluation.faults or (compared.reference.faults if compared else [])
        return (
            f"Incomplete: {len(faults):,} of {len(evaluation.results):,} cases could not be scored, so this"
            f" is no measure of quality. The first, {faults[0].case.id}: {faults[0].fault}"
        )
    if compared is None:
        passed = evaluation.metrics["passed"]
        return f"{passed.hits:,} of {passed.cases:,} cases passed every check."
    return (
        f"Verdict against {compared.against}: {evaluation.verdict}. {_reason(evaluation.verdict, compared)}"
    )


def _reason(verdict: Verdict | None, compared: Comparison) -> str:
    if moved := [m.label for m, way in beyond_chance(compared.differences).items() if way is verdict]:
        return f"Beyond chance: {'; '.join(moved).lower()}."
    if any(change.gained or change.lost for change in compared.differences.values()):
        return "Chance could explain what changed."
    return "No case's scores changed."


def _in_order(figures: Mapping[str, Figure]) -> list[tuple[str, Figure]]:
    """Postgres does not keep the order of a stored evaluation's keys."""
    return [(name, figures[name]) for name in (*_LABELS, *COSTS) if name in figures]


def _metrics(trial: Trial) -> Table:
    rows: list[tuple[str, ...]] = [
        (
            _LABELS[name],
            f"{s.value:.1%}",
            "{:.1%} to {:.1%}".format(*s.interval),
            f"{s.hits:,} of {s.cases:,}",
        )
        for name, s in _in_order(trial.metrics)
    ]
    return Table(("Measure", "Share", "95% interval", "Cases"), rows)


def _costs(trial: Trial) -> Table:
    rows = [
        (COSTS[name], *(f"{value:,.1f}" for value in (spread.mean, spread.median, spread.p95)))
        for name, spread in _in_order(trial.costs)
    ]
    return Table(("Cost of a turn", "Mean", "Median", "95th percentile"), rows)


def _differences(compared: Comparison) -> Table:
    rows: list[tuple[str, ...]] = []
    for name, change in _in_order(compared.differences):
        rows += _cost_rows(name, change) if name in COSTS else [_share_row(name, change)]
    return Table(
        (
            f"{compared.pairs:,} pair{pluralize(compared.pairs)}",
            "Before",
            "After",
            "Change",
            "95% interval",
            "Gained/lost",
        ),
        rows,
    )


def _share_row(name: str, change: Difference) -> tuple[str, ...]:
    interval = " to ".join(f"{100 * edge:+.1f}" for edge in change.interval or ())
    shares = f"{change.before:.1%}", f"{change.after:.1%}", f"{100 * change.difference:+.1f}"
    return _LABELS[name], *shares, interval, f"{change.gained}/{change.lost}"


def _cost_rows(name: str, change: Difference) -> list[tuple[str, ...]]:
    interval = " to ".join(f"{edge:+,.1f}" for edge in change.interval or ()) or "too few"
    medians = f"{change.before:,.1f}", f"{change.after:,.1f}", f"{change.difference:+,.1f}"
    return [
        (f"{COSTS[name]} (median)", *medians, "", ""),
        (f"{COSTS[name]} (a case's median change)", "", "", f"{change.median_change:+,.1f}", interval, ""),
    ]


def _changes(before: Trial, after: Trial) -> Table:
    old, new = dict(_conditions(before)), dict(_conditions(after))
    rows: list[tuple[str, ...]] = [
        (name, old.get(name, ""), value) for name, value in new.items() if old.get(name) != value
    ]
    return Table(("What differs", "Before", "After"), rows)


def _conditions(trial: Trial) -> Iterator[tuple[str, str]]:
    yield from ((name, str(value)) for name, value in trial.settings.items())
    yield "index", f"{trial.index.hash[:12]}, {trial.index.pages:,} pages, {trial.index.vectors:,} vectors"
    yield "embedding model", trial.index.embedding_model
    yield "prompts", trial.prompts_hash[:12]
