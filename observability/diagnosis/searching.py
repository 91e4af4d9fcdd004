"""Why a search that was sent after the right thing did not lead to it."""

from dataclasses import replace

from chat.corpus.queries import SearchRequest
from chat.corpus.search import hybrid
from chat.corpus.search.retrieval import Scope
from chat.models import Passage
from chat.runtime import loop
from observability.diagnosis.case import Case
from observability.diagnosis.report import Cause
from observability.expectations import Expectation


def explain(case: Case, wanted: Expectation) -> Cause:
    ranks = [(rank, *search) for search in case.searches if (rank := wanted.rank_in(search[1].candidates))]
    what = "it" if wanted.text or wanted.passage else "that page"
    if not ranks:
        return _never_a_candidate(case, wanted, what)
    rank, request, found = min(ranks, key=lambda ranked: ranked[0])
    if rank == 1 and (case.declined or not found.evidence) and (found.odds or 0) < 0:
        fact = f"Search ranked {what} first, but was not sure enough that it answers."
        odds = f"Its log odds were {found.odds:+.2f}, and must be above 0."
        return case.conclude(Cause.UNSURE, "recording", f"{fact} {odds}")
    if rank == 1:
        return case.leave_open("recording", f"Search ranked {what} first, and the answer does not use it.")
    ahead = found.candidates[0].url
    case.note("recording", f"Search ranked {what} {rank} of {len(found.candidates)}, behind {ahead}.")
    if _is_sure_of(found.candidates[rank - 1].page.url, request):
        return case.conclude(Cause.RANKING, "rerun", "With every other page set aside, search is sure of it.")
    unsure = "Even with every other page set aside, search is not sure that this one answers."
    if found.evidence:
        return case.conclude(Cause.RANKING, "rerun", f"{unsure} So it needs a fix as well as a better rank.")
    return case.conclude(Cause.UNSURE, "rerun", unsure)


def _is_sure_of(url: str, request: SearchRequest) -> bool:
    """Sure enough to quote the page or, where a model judges, to show it to the model."""
    page = frozenset(Passage.objects.filter(page__url=url).values_list("pk", flat=True))
    alone = loop.wait(hybrid.search(request, scope=Scope(only=page)))
    return (alone.odds or 0) > 0 or (request.doubtful and bool(alone.related))


def _never_a_candidate(case: Case, wanted: Expectation, what: str) -> Cause:
    given = case.run.input
    if not case.searches:
        fact = "It was not among what was listed or read, and a plain search does not find it either."
        return case.conclude(Cause.RETRIEVAL, "rerun", fact)
    if given.config.hyde_enabled or given.config.multi_query_enabled:
        plain = replace(given, config=replace(given.config, hyde_enabled=False, multi_query_enabled=False))
        if case.is_mended_in(case.research_again(plain), wanted):
            case.note("rerun", "HyDE and Multi-Query led the search away: without them, it is evidence.")
    count = len({hit.hash for hit in case.candidates})
    return case.conclude(Cause.RETRIEVAL, "recording", f"Search had {count} candidates, and not {what}.")
