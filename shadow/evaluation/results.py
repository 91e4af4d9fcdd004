"""What one configuration made of a dataset."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from shadow.evaluation import intervals
from shadow.evaluation.cases import Case
from shadow.evaluation.intervals import Interval
from shadow.evaluation.scoring import MEASURES

COSTS = {"latency_ms": "Latency, ms", "search_ms": "Search, ms", "tokens": "Tokens"}


@dataclass(frozen=True, slots=True)
class Result:
    case: Case
    trace_id: str = ""
    outcome: str = ""
    answer: str = ""
    sources: tuple[dict[str, str], ...] = ()
    confidence: float | None = None
    scores: dict[str, bool] = field(default_factory=dict)
    latency_ms: float = 0
    search_ms: float = 0
    tokens: int = 0
    fault: str = ""
    """What failed on the way. Such an answer says nothing about the settings, so it has no scores."""

    @property
    def passed(self) -> bool:
        return self.scores.get("passed", False)


@dataclass(frozen=True, slots=True)
class Share:
    value: float
    interval: Interval
    hits: int
    cases: int


@dataclass(frozen=True, slots=True)
class Spread:
    mean: float
    median: float
    p95: float


@dataclass(frozen=True, slots=True)
class IndexSnapshot:
    hash: str
    version: int
    pages: int
    passages: int
    vectors: int
    embedding_model: str


@dataclass(frozen=True, slots=True)
class Trial:
    settings: dict[str, Any]
    prompts_hash: str
    index: IndexSnapshot
    metrics: dict[str, Share]
    costs: dict[str, Spread]
    results: tuple[Result, ...]

    @property
    def faults(self) -> list[Result]:
        return [result for result in self.results if result.fault]


def metrics(results: Sequence[Result]) -> dict[str, Share]:
    marks = {m.name: [r.scores[m.name] for r in results if m.name in r.scores] for m in MEASURES}
    return {name: _share(sum(values), len(values)) for name, values in marks.items() if values}


def costs(results: Sequence[Result]) -> dict[str, Spread]:
    sound = [result for result in results if not result.fault]
    return {name: _spread(sorted(getattr(result, name) for result in sound)) for name in COSTS if sound}


def _share(hits: int, cases: int) -> Share:
    return Share(hits / cases, intervals.of_share(hits, cases), hits, cases)


def _spread(ordered: Sequence[float]) -> Spread:
    return Spread(statistics.fmean(ordered), statistics.median(ordered), ordered[-(len(ordered) // 20) - 1])
