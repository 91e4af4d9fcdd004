"""One turn under diagnosis: what is known of it, and the experiments that can be run on it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from chat.corpus.fixes import places
from chat.corpus.fixes.rules import Rules
from chat.corpus.queries import Hit, PageRef, SearchRequest, SearchResult
from chat.models import Page, Passage
from chat.pipeline import citations, facade, languages, outcomes, plans
from chat.pipeline.config import RagConfig
from chat.pipeline.engine import Context
from chat.pipeline.ports import ModelPort, Recorder, SearchPort
from chat.pipeline.research import research
from chat.pipeline.run import Call, History, Outcome, Run, RunInput, RunResult
from chat.runtime import loop
from chat.turn import saved_settings
from observability.diagnosis.advice import Advice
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
    advice: Advice | None = None
    """In place of what is usual for the cause."""
    page: str = ""
    """The page that a rerun showed to be right, where the owner named none."""

    def note(self, layer: Layer, fact: str) -> None:
        self.findings.append(Finding(layer, fact))

    def conclude(self, cause: Cause, layer: Layer, fact: str) -> Cause:
        self.note(layer, fact)
        return cause

    def leave_open(self, layer: Layer, fact: str, advice: Advice | None = None) -> Cause:
        self.advice = advice or self.advice
        return self.conclude(Cause.UNDETERMINED, layer, fact)

    @property
    def has_history(self) -> bool:
        return bool(self.run.input.history.turns)

    @property
    def has_writer(self) -> bool:
        return bool(self.run.input.config.model_for("writer"))

    @property
    def declined(self) -> bool:
        return self.result.outcome == Outcome.DECLINED

    @property
    def degraded(self) -> bool:
        """Drafting came to nothing, so the visitor got quotes or, with none sure enough, a decline."""
        fell_back = bool(self.run.steps) and self.run.steps[-1].name == "Fallback"
        return self.result.outcome == Outcome.DEGRADED or fell_back

    @property
    def searches(self) -> list[tuple[SearchRequest, SearchResult]]:
        """Those that ranked passages, as reading a page does not."""
        return [(c.request, c.reply) for c in self.run.searches if c.reply and not c.request.page]

    @property
    def candidates(self) -> list[Hit]:
        return [hit for call in self.run.searches if call.reply for hit in call.reply.candidates]

    @property
    def evidence(self) -> list[Hit]:
        """With what the Writer had given up on, before the Planner's second look."""
        earlier = [hit for _, found in self.searches for hit in found.evidence] if self.declined else []
        return list({(hit.url, hit.hash): hit for hit in (*self.result.evidence, *earlier)}.values())

    @property
    def research_failures(self) -> str:
        return "; ".join(failure for failure in self.run.failures if not failure.startswith(WRITING))

    def calls_except(self, *stages: str) -> list[Call[Any, Any]]:
        return [call for call in calls_of(self.run) if getattr(call.request, "stage", "") not in stages]

    def research_again(
        self,
        given: RunInput | None = None,
        *,
        retrying: bool = False,
        plainly: bool = False,
        fixes: Rules | None = None,
    ) -> Run | None:
        """A run on today's index that writes no draft, with the recorded replies of the other models.

        `retrying` asks again the models that failed. `plainly` searches for the question as it stands, with
        no plan. `fixes` stand in for today's. None if something new failed in the rerun.
        """
        given = given or self.run.input
        shaping = {f"{s}_model": given.config.model_for(s) for s in ("planner", "hyde", "multi_query")}
        unwritten: dict[str, Any] = {"model": "", "writer_model": "", **shaping}
        keeping = [call for call in self.run.model_calls if call.reply or not retrying]
        given = replace(given, config=replace(given.config, **unwritten))
        work = _search_plainly if plainly else facade.execute
        again = loop.wait(rerun.changed(given, keeping, work, fixes)).run
        return again if again.result and set(again.failures) <= set(self.run.failures) else None

    def write_again(self, *, history: bool) -> Run | None:
        """The answer of today's models, on the recorded evidence wherever the search is the same."""
        given = replace(self.run.input, config=todays_models(self.run.input))
        again = answer_again(
            given if history else replace(given, history=History()), self.calls_except(*WRITING)
        )
        return None if again.failures else again

    def is_met_by(self, run: Run | None) -> bool:
        if run is None or run.result is None or run.result.outcome == Outcome.DECLINED:
            return False
        drew_on_it = not self.expected.passage or self.expected.rank_in(used_by(run)) is not None
        return drew_on_it and self.expected.met_by(run.result.answer, run.result.sources)

    def is_mended_in(self, again: Run | None, wanted: Expectation) -> bool:
        """Whether a rerun gets right what the run first got wrong: the evidence, or else the quote."""
        if wanted.rank_in(self.evidence):
            return self.is_met_by(again)
        return wanted.rank_in(evidence_of(again)) is not None


async def _search_plainly(run: Run, models: ModelPort, index: SearchPort) -> None:
    context = Context(run, Recorder(run, models, index), None)
    plan = plans.Plan(context.question, languages.answer_language(context.question, context.history))
    run.result = await outcomes.extracted(context, plan, await research(context, plan), Outcome.QUOTED)


def evidence_of(run: Run | None) -> tuple[Hit, ...]:
    return run.result.evidence if run and run.result else ()


def quotes_of(run: Run) -> list[tuple[Hit, str]]:
    return [
        (call.request.evidence[quote.evidence_index], quote.text)
        for call in run.quotations
        if call.reply
        for quote in call.reply.quotes
    ]


def used_by(run: Run) -> list[Hit]:
    """The passages that the answer quotes or cites."""
    if run.result and run.result.outcome == Outcome.ANSWERED and run.drafts:
        cited = citations.cited(run.drafts[-1].text)
        return [hit for number, hit in enumerate(run.result.evidence, 1) if number in cited]
    return [hit for hit, _ in quotes_of(run)]


def answer_again(given: RunInput, keeping: Sequence[Call[Any, Any]] = ()) -> Run:
    return loop.wait(rerun.changed(given, keeping)).run


def todays_models(given: RunInput) -> RagConfig:
    return rerun.with_models_of(given.config, loop.wait(saved_settings.current()))


def changed_since(pages: Iterable[PageRef]) -> list[str]:
    """The URLs of those pages that have been edited or removed."""
    hashes = {page.url: page.hash for page in pages}
    today = dict(Page.objects.filter(url__in=hashes).values_list("url", "hash"))
    return [url for url, then in hashes.items() if today.get(url) != then]


def gone_since(hits: Sequence[Hit]) -> list[Hit]:
    """Those passages that their page no longer has, word for word."""
    kept = Passage.objects.filter(page__url__in={hit.page.url for hit in hits})
    today = set(kept.values_list("page__url", "text"))
    return [hit for hit in hits if (hit.page.url, hit.text) not in today]


def where_on_site(expected: Expectation) -> str | None:
    """The address of a page of today's index that holds what was expected, or of the very place."""
    passages = Passage.objects.order_by("page", "position")
    if expected.page:
        passages = passages.filter(page__url__in=expected.urls)
    if expected.passage:
        passages = passages.filter(hash=expected.passage)
    columns = "page__url", "hash", "page__title", "headings", "text"
    for url, digest, title, headings, text in passages.values_list(*columns).iterator():
        if contains("\n".join((title, *headings, text)), expected.text):
            return str(loop.wait(places.around(url, digest)) if expected.text or expected.passage else url)
    return None
