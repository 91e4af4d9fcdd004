"""An evaluation from start to finish."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from django.utils import timezone

from chat.corpus import addresses
from chat.corpus.index import store, vectors
from chat.corpus.search import hybrid
from chat.pipeline.config import RagConfig
from chat.pipeline.prompting import PROMPTS_HASH
from chat.providers.errors import ProviderError
from chat.runtime import loop
from observability.pages import PageNames
from shadow.evaluation import asking, comparison, results
from shadow.evaluation.cases import Dataset, EvaluationError
from shadow.evaluation.comparison import Comparison, Verdict
from shadow.evaluation.results import IndexSnapshot, Result, Trial

CONCURRENCY_WITH_A_MODEL = 4  # Without one there is nothing to wait for, and company only blurs the timings.
MAX_NAMES_SHOWN = 20


@dataclass(frozen=True, slots=True)
class Evaluation(Trial):
    type: Literal["askai.evaluation"]
    version: Literal[1]
    created_at: datetime
    dataset: str
    dataset_hash: str
    concurrency: int
    complete: bool
    """False if a case had a fault. There is then no verdict."""
    verdict: Verdict | None
    warnings: tuple[str, ...]
    comparison: Comparison | None

    def trial(self) -> Trial:
        """Its own results, without those that it was compared with."""
        return Trial(**_fields(self))


@dataclass(frozen=True, slots=True)
class Reference:
    """What to compare with: settings to try as well, or an earlier trial."""

    name: str
    given: RagConfig | Trial


def evaluate(
    dataset: Dataset,
    config: RagConfig,
    reference: Reference | None = None,
    concurrency: int | None = None,
    on_case: Callable[[], object] = lambda: None,
) -> Evaluation:
    """Raises `EvaluationError`."""
    other = reference.given if reference else None
    configs = [config, other] if isinstance(other, RagConfig) else [config]
    concurrency = concurrency or (CONCURRENCY_WITH_A_MODEL if config.model_for("writer") else 1)
    warnings = [*dataset.warnings, *(_unpaired(dataset, other) if isinstance(other, Trial) else ())]
    pages, snapshot = _prepare(configs)
    warnings += _doubts(dataset, pages, snapshot, configs)

    answered = loop.wait(asking.ask_all(dataset, configs, pages, concurrency, on_case))
    if loop.wait(store.version()) != snapshot.version:
        warnings.append("The index changed during the evaluation, so not every case saw the same one.")
    trials = [_trial(tried, snapshot, given) for tried, given in zip(configs, answered, strict=True)]
    complete, compared = not any(trial.faults for trial in trials), None
    if reference:
        before = other if isinstance(other, Trial) else trials[1]
        compared = comparison.compare(reference.name, before, answered[0])
    return Evaluation(
        **_fields(trials[0]),
        type="askai.evaluation",
        version=1,
        created_at=timezone.now(),
        dataset=dataset.name,
        dataset_hash=dataset.hash,
        concurrency=concurrency,
        complete=complete,
        verdict=comparison.verdict(compared.differences) if compared and complete else None,
        warnings=tuple(warnings),
        comparison=compared,
    )


def _prepare(configs: Sequence[RagConfig]) -> tuple[PageNames, IndexSnapshot]:
    try:  # A server would answer without a model that is still loading, and score worse for it.
        loop.wait(hybrid.warm_up(rerank=any(config.reranker_enabled for config in configs)))
    except ProviderError as error:
        raise EvaluationError(f"A model that search needs failed to load: {error}") from None
    version, pages, (embedded, passages) = loop.wait(store.version()), PageNames(), vectors.coverage()
    if not pages.count:
        raise EvaluationError("The index is empty. Run `askai ingest SOURCE` first.")
    return pages, IndexSnapshot(pages.hash, version, pages.count, passages, embedded, vectors.model_name())


def _trial(config: RagConfig, snapshot: IndexSnapshot, given: Sequence[Result]) -> Trial:
    settings = dataclasses.asdict(config)
    return Trial(settings, PROMPTS_HASH, snapshot, results.metrics(given), results.costs(given), tuple(given))


def _fields(trial: Trial) -> dict[str, Any]:
    return {field.name: getattr(trial, field.name) for field in dataclasses.fields(Trial)}


def _unpaired(dataset: Dataset, earlier: Trial) -> Iterator[str]:
    if earlier.faults:
        raise EvaluationError("The earlier evaluation is incomplete, so it is nothing to compare with.")
    olds = comparison.counterparts(dataset.cases, earlier.results)
    alone = [case.id for case, old in zip(dataset.cases, olds, strict=True) if old is None]
    if len(alone) == len(dataset.cases):
        raise EvaluationError(
            "The earlier evaluation scored none of these cases, so nothing can be compared."
        )
    if alone:
        yield f"Left out of the comparison, as the earlier evaluation did not score them: {_some(alone)}."
    if dropped := len(earlier.results) - sum(old is not None for old in olds):
        yield f"{dropped:,} of the earlier evaluation's cases are no longer in the dataset, or have changed."


def _doubts(
    dataset: Dataset, pages: PageNames, snapshot: IndexSnapshot, configs: Sequence[RagConfig]
) -> Iterator[str]:
    if missing := pages.missing(name for case in dataset.cases for name in case.expected_pages):
        yield f"Expected pages that are not in the index: {_some(missing)}."
    visited = dict.fromkeys(case.page_url for case in dataset.cases if case.page_url)
    if ignored := [url for url in visited if not loop.wait(addresses.page_at(url))]:
        yield f"Values of page_url that are not in the index, and so are ignored: {_some(ignored)}."
    if idle := [case.id for case in dataset.cases if not case.expects_something]:
        yield f"Cases that expect nothing, and so pass with any answer: {_some(idle)}."
    if snapshot.vectors < snapshot.passages:
        yield f"Only {snapshot.vectors:,} of {snapshot.passages:,} passages have a vector yet."
    for stage in ("hyde", "multi_query"):
        if any(getattr(config, f"{stage}_enabled") and not config.model_for(stage) for config in configs):
            yield f"{stage}_enabled does nothing without a model."


def _some(names: Sequence[str]) -> str:
    more = len(names) - MAX_NAMES_SHOWN
    return ", ".join(names[:MAX_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
