"""Trying a question on the real pipeline, outside any turn, and explaining what became of one page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.utils import timezone

from chat.corpus import profile
from chat.corpus.queries import Hit, PageRef, SearchRequest
from chat.corpus.search import ranking
from chat.corpus.search.retrieval import retrieve
from chat.pipeline.config import RagConfig
from chat.pipeline.run import History, PastTurn, Run, RunInput
from chat.runtime import loop
from observability.diagnosis import before_writing, diagnose
from observability.diagnosis.case import Case
from observability.diagnosis.report import Cause, Finding
from observability.expectations import Expectation
from observability.replay import rerun
from observability.replay.rerun import Rerun


@dataclass(frozen=True, slots=True)
class Standing:
    """Where one page stands in a run."""

    findings: list[Finding]
    cause: Cause | None = None
    """Why it is not evidence."""
    best: Hit | None = None
    rank: int | None = None
    """Of that passage. None if search did not put it forward."""
    first: Hit | None = None


def ask(question: str, config: RagConfig, earlier: Sequence[str] = (), page: PageRef | None = None) -> Rerun:
    """The earlier questions are answered first, as their answers shape the thread. A failure ends it."""
    given = RunInput(question, config, History(), page, timezone.now().date(), profile.stored())
    for asked in earlier:
        before = loop.wait(rerun.changed(replace(given, question=asked)))
        if (said := before.run.result) is None:
            return before
        turn = PastTurn("", asked, said.standalone_question, said.answer, said.gaps, said.focus)
        given = replace(given, history=History(turns=(*given.history.turns, turn)))
    return loop.wait(rerun.changed(given))


def standing(run: Run, name: str) -> Standing | None:
    if run.result is None:
        return None
    case = Case(run, run.result, Expectation(name))
    diagnose.settle_the_page(case)
    wanted, cause = case.expected, None
    if number := wanted.rank_in(case.evidence):
        cited = any(map(wanted.is_page, run.result.sources))
        case.note("recording", f"It is evidence [{number}], {'and is' if cited else 'but is not'} cited.")
    else:
        cause = before_writing.explain(case, wanted)
    for _, found in case.searches:
        if rank := wanted.rank_in(found.candidates):
            return Standing(case.findings, cause, found.candidates[rank - 1], rank, found.candidates[0])
    if not (case.searches and wanted.urls):
        return Standing(case.findings, cause)
    request, found = case.searches[0]
    best = loop.wait(_best_passage(request, wanted.urls))
    return Standing(case.findings, cause, best, None, next(iter(found.candidates), None))


async def _best_passage(request: SearchRequest, urls: frozenset[str]) -> Hit | None:
    """Of a page that search passed over. Leaning on it brings its passages in, to be scored as any other."""
    pool = await retrieve(replace(request, near=tuple(urls), lean=max(request.lean, 1)))
    for candidate in pool.candidates:
        candidate.is_near = candidate.page.url in request.near
    ranking.rank(pool, request)
    best = max((c for c in pool.candidates if c.page.url in urls), key=lambda c: c.score, default=None)
    return best.hit() if best else None
