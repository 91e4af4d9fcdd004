"""One turn under diagnosis: what is known of it, and the experiments that can be run on it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from chat.corpus.queries import Hit, PageRef
from chat.models import Page, Passage
from chat.pipeline.config import RagConfig
from chat.pipeline.run import Call, History, Outcome, Run, RunInput, RunResult
from chat.runtime import loop
from chat.turn import saved_settings
from observability.diagnosis.report import Cause, Finding, Layer
from observability.expectations import Expectation
from observability.matching import contains
from observability.replay import rerun
from observability.replay.recorded import calls_of

WRITING = ("writer", "critic")


@dataclass(slots=True)
class Case:
    run: Run
    result: RunResult
    expected: Expectation
    findings: list[Finding] = field(default_factory=list)

    def note(self, layer: Layer, fact: str) -> None:
        self.findings.append(Finding(layer, fact))

    def conclude(self, cause: Cause, layer: Layer, fact: str) -> Cause:
        self.note(layer, fact)
        return cause

    @property
    def has_history(self) -> bool:
        return bool(self.run.input.history.turns)

    @property
    def candidates(self) -> list[Hit]:
        return [hit for call in self.run.searches if call.reply for hit in call.reply.candidates]

    @property
    def research_failures(self) -> str:
        return "; ".join(failure for failure in self.run.failures if not failure.startswith(WRITING))

    def calls_except(self, *stages: str) -> list[Call[Any, Any]]:
        return [call for call in calls_of(self.run) if getattr(call.request, "stage", "") not in stages]

    def research_again(
        self, *, history: bool = True, retrying: bool = False, **settings: Any
    ) -> tuple[Hit, ...] | None:
        """The evidence that today's index gives, with the recorded replies of the models that shape a search.

        `retrying` asks again the models that failed. None if something new failed in the rerun.
        """
        config = self.run.input.config
        shaping = {f"{stage}_model": config.model_for(stage) for stage in ("planner", "hyde", "multi_query")}
        changes: dict[str, Any] = {
            "model": "",
            "writer_model": "",
            **shaping,
            **settings,
        }  # Nothing is written.
        keeping = [call for call in self.run.model_calls if call.reply or not retrying]
        again = answer_again(self._input(history, config=replace(config, **changes)), keeping)
        clean = set(again.failures) <= set(self.run.failures)
        return again.result.evidence if again.result and clean else None

    def write_again(self, *, history: bool) -> RunResult | None:
        """The answer of today's models, on the recorded evidence wherever the search is the same."""
        again = answer_again(
            self._input(history, config=todays_models(self.run.input)), self.calls_except(*WRITING)
        )
        return None if again.failures else again.result

    def _input(self, history: bool, **changes: Any) -> RunInput:
        return replace(self.run.input, history=self.run.input.history if history else History(), **changes)

    def is_met_by(self, result: RunResult | None) -> bool:
        if result is None or result.outcome == Outcome.DECLINED:
            return False
        return self.expected.met_by(result.answer, result.sources)


def answer_again(given: RunInput, keeping: Sequence[Call[Any, Any]] = ()) -> Run:
    return loop.wait(rerun.changed(given, keeping)).run


def todays_models(given: RunInput) -> RagConfig:
    return rerun.with_models_of(given.config, loop.wait(saved_settings.current()))


def changed_since(pages: Iterable[PageRef]) -> list[str]:
    """The URLs of those pages that have been edited or removed."""
    hashes = {page.url: page.hash for page in pages}
    today = dict(Page.objects.filter(url__in=hashes).values_list("url", "hash"))
    return [url for url, then in hashes.items() if today.get(url) != then]


def where_on_site(expected: Expectation) -> str | None:
    """The URL of a page of today's index that holds what was expected."""
    passages = Passage.objects.order_by("page", "position")
    if expected.page:
        passages = passages.filter(page__url__in=expected.urls)
    for url, title, headings, text in passages.values_list(
        "page__url", "page__title", "headings", "text"
    ).iterator():
        if contains("\n".join((title, *headings, text)), expected.text):
            return str(url)
    return None
