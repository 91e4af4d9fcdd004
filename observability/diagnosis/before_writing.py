"""Why the evidence lacked what was expected."""

from chat.pipeline.run import Outcome
from observability.diagnosis.case import Case, changed_since, where_on_site
from observability.diagnosis.report import Cause
from observability.expectations import Expectation


def explain(case: Case, wanted: Expectation) -> Cause:
    """`wanted` is the expectation as far as the site's own text can be held to it."""
    declined = case.result.outcome == Outcome.DECLINED
    case.note(
        "recording", "The question was declined." if declined else "The evidence lacked what you expect."
    )
    candidate, url = wanted.rank_in(case.candidates), where_on_site(wanted)
    if not (candidate or url):
        return case.conclude(Cause.CONTENT_GAP, "today's index", _absence(wanted))
    if url:
        case.note("today's index", f"It is on {url}.")
    today = case.research_again()
    if cause := _outside_search(case, wanted, found_today=wanted.rank_in(today or ()) is not None):
        return cause
    if candidate:
        fact = (
            f"Search ranked it {candidate} of {len(case.candidates)}, and kept {len(case.result.evidence)}."
        )
        return case.conclude(Cause.RANKING, "recording", fact)
    if today is None:
        return case.conclude(Cause.UNDETERMINED, "rerun", "A model failed in the rerun. Run `askai doctor`.")
    return _never_a_candidate(case, wanted)


def _finds(case: Case, wanted: Expectation, **change: bool) -> bool:
    return wanted.rank_in(case.research_again(**change) or ()) is not None


def _outside_search(case: Case, wanted: Expectation, *, found_today: bool) -> Cause | None:
    """The causes that mislead a search which is sound in itself."""
    if case.research_failures and (found_today or _finds(case, wanted, retrying=True)):
        case.note("recording", f"Part of the run failed: {case.research_failures}")
        return case.conclude(Cause.PROVIDER, "rerun", "With nothing failing, the same question finds it.")
    if found_today and not _held_then(case, wanted):
        return case.conclude(Cause.CONTENT_CHANGED, "rerun", "The same search finds it in today's index.")
    if case.has_history and not found_today and _finds(case, wanted, history=False):
        case.note(
            "recording", f"With the thread's history, the search was for: {case.result.standalone_question}"
        )
        return case.conclude(Cause.HISTORY, "rerun", "Without the history, the same question finds it.")
    return None


def _never_a_candidate(case: Case, wanted: Expectation) -> Cause:
    config = case.run.input.config
    if config.reranker_enabled and _finds(case, wanted, reranker_enabled=False):
        return case.conclude(Cause.RANKING, "rerun", "With the reranker off, it is in the evidence.")
    expanded = config.hyde_enabled or config.multi_query_enabled
    if expanded and _finds(case, wanted, hyde_enabled=False, multi_query_enabled=False):
        case.note("rerun", "With HyDE and Multi-Query off, it is in the evidence: they led the search away.")
    return case.conclude(
        Cause.RETRIEVAL, "recording", f"It was not among the {len(case.candidates)} candidates."
    )


def _held_then(case: Case, wanted: Expectation) -> bool:
    """Whether the recorded search saw the passage, on a page that has not changed since."""
    rank = wanted.rank_in(case.candidates)
    return rank is not None and not changed_since([case.candidates[rank - 1].page])


def _absence(wanted: Expectation) -> str:
    if not wanted.text:
        return f"No indexed page is {wanted.page}."
    return f"No indexed passage{f' of {wanted.page}' if wanted.page else ''} has the words “{wanted.text}”."
