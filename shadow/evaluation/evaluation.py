"""An evaluation from start to finish."""

import dataclasses
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Self

from django.utils import timezone

from chat.corpus import addresses
from chat.corpus.index import store, vectors
from chat.corpus.search import hybrid
from chat.pipeline.config import RagConfig
from chat.pipeline.prompting import PROMPTS_HASH
from chat.providers.errors import ProviderError
from chat.runtime import loop
from chat.turn import saved_settings
from observability.pages import PageNames
from shadow.baseline import baseline_of
from shadow.evaluation import asking, comparison, gate, results
from shadow.evaluation.cases import Dataset, EvaluationError
from shadow.evaluation.comparison import Comparison, Verdict
from shadow.evaluation.results import IndexSnapshot, Result, Trial

CONCURRENCY_WITH_A_MODEL = 4  # Without one there is nothing to wait for, and company only blurs the timings.
MAX_NAMES_SHOWN = 20
_RUN_TOGETHER = re.compile(r"[;；，、]|,(?!\d{3})")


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
    broken: tuple[str, ...] = ()
    """The ids of the cases that passed before, and have now failed twice."""

    @property
    def fails_the_gate(self) -> bool:
        return bool(self.broken) or self.verdict is Verdict.WORSE

    def pairs(self) -> list[tuple[Result | None, Result]]:
        """Each result, after the one that it was compared with."""
        reference = self.comparison.reference.results if self.comparison else ()
        earlier = comparison.counterparts((result.case for result in self.results), reference)
        return list(zip(earlier, self.results, strict=True))

    def trial(self) -> Trial:
        """Its own results, without those that it was compared with."""
        return Trial(**_fields(self))


@dataclass(frozen=True, slots=True)
class Reference:
    """What to compare with: settings to try as well, or an earlier evaluation."""

    name: str
    given: RagConfig | Evaluation

    @classmethod
    def of_settings(cls, against: str, saved: RagConfig) -> Self | None:
        """For `baseline` and `current`."""
        if against == "baseline":
            return cls("the baseline", baseline_of(saved))
        return cls("the saved settings", saved) if against == "current" else None


def evaluate(
    dataset: Dataset,
    config: RagConfig,
    reference: Reference | None = None,
    concurrency: int | None = None,
    on_case: Callable[[], object] = lambda: None,
    *,
    accept: bool = False,
) -> Evaluation:
    """With `accept`, the cases that fail are no longer held to having passed. Raises `EvaluationError`."""
    if not dataset.cases:
        raise EvaluationError(f"The dataset {dataset.name} has no cases yet.")
    as_deployed = config == loop.wait(saved_settings.current())
    other = reference.given if reference else None
    configs = [config, other] if isinstance(other, RagConfig) else [config]
    concurrency = concurrency or (CONCURRENCY_WITH_A_MODEL if config.model_for("writer") else 1)
    warnings = [*dataset.warnings, *(_unpaired(dataset, other) if isinstance(other, Trial) else ())]
    pages, snapshot = _prepare(configs)
    warnings += _doubts(dataset, pages, snapshot, configs)

    answered = loop.wait(asking.ask_all(dataset, configs, pages, concurrency, on_case))
    passed = set() if accept else _passed_before(dataset, other, answered[-1])
    again = _ask_again(dataset, passed, answered, config, pages, concurrency)
    # If a repeat had a fault, nobody knows whether its case broke, so the evaluation is incomplete.
    faulty = {result.case.id: result for result in again if result.fault}
    answered[0] = [faulty.get(result.case.id, result) for result in answered[0]]
    if unsteady := [result.case.id for result in again if result.passed]:
        warnings.append(f"Cases that failed, and passed when asked again: {some(unsteady)}.")
    if loop.wait(store.version()) != snapshot.version:
        warnings.append("The index changed during the evaluation, so not every case saw the same one.")
    trials = [_trial(tried, snapshot, given) for tried, given in zip(configs, answered, strict=True)]
    complete, compared = not any(trial.faults for trial in trials), None
    if reference:
        before = other.trial() if isinstance(other, Evaluation) else trials[1]
        compared = comparison.compare(reference.name, before, answered[0])
    evaluation = Evaluation(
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
        broken=tuple(result.case.id for result in again if not (result.passed or result.fault)),
    )
    if as_deployed and complete and not evaluation.fails_the_gate:
        gate.remember(evaluation.results)
        if accept:
            gate.forget_failures(evaluation.results)
    return evaluation


def _passed_before(dataset: Dataset, other: RagConfig | Evaluation | None, theirs: list[Result]) -> set[str]:
    if other is None:
        return gate.passed_here(dataset.cases)
    if isinstance(other, Evaluation):
        return gate.passed_in(dataset.cases, other.results, other.broken)
    return gate.passed_in(dataset.cases, theirs)


def _ask_again(
    dataset: Dataset,
    passed: set[str],
    answered: list[list[Result]],
    config: RagConfig,
    pages: PageNames,
    concurrency: int,
) -> list[Result]:
    """The cases that passed before and have just failed, since a model can slip once by chance."""
    if any(result.fault for side in answered for result in side):
        return []
    lost = tuple(result.case for result in answered[0] if result.case.id in passed and not result.passed)
    asked = asking.ask_all(
        dataclasses.replace(dataset, cases=lost), [config], pages, concurrency, lambda: None
    )
    return loop.wait(asked)[0]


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
        yield f"Left out of the comparison, as the earlier evaluation did not score them: {some(alone)}."
    if dropped := len(earlier.results) - sum(old is not None for old in olds):
        yield f"{dropped:,} of the earlier evaluation's cases are no longer in the dataset, or have changed."


def _doubts(
    dataset: Dataset, pages: PageNames, snapshot: IndexSnapshot, configs: Sequence[RagConfig]
) -> Iterator[str]:
    if missing := pages.missing(name for case in dataset.cases for name in case.expected_pages):
        yield f"Expected pages that are not in the index: {some(missing)}."
    visited = dict.fromkeys(case.page_url for case in dataset.cases if case.page_url)
    if ignored := [url for url in visited if not loop.wait(addresses.page_at(url))]:
        yield f"Values of page_url that are not in the index, and so are ignored: {some(ignored)}."
    if idle := [case.id for case in dataset.cases if not case.expects_something]:
        yield f"Cases that expect nothing, and so pass with any answer: {some(idle)}."
    if joined := [case.id for case in dataset.cases if any(map(_RUN_TOGETHER.search, case.forbidden_text))]:
        yield (
            "Forbidden text with a comma or a semicolon is one phrase, and is only found whole."
            f" If a list was meant, give its items apart: {some(joined)}."
        )
    if snapshot.vectors < snapshot.passages:
        yield f"Only {snapshot.vectors:,} of {snapshot.passages:,} passages have a vector yet."
    for stage in ("hyde", "multi_query"):
        if any(getattr(config, f"{stage}_enabled") and not config.model_for(stage) for config in configs):
            yield f"{stage}_enabled does nothing without a model."


def some(names: Sequence[str]) -> str:
    more = len(names) - MAX_NAMES_SHOWN
    return ", ".join(names[:MAX_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
