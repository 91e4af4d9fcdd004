"""Why the evidence lacked what was expected."""

from dataclasses import replace

from chat.corpus.fixes import rules
from chat.pipeline.run import Run
from chat.runtime import loop
from observability.diagnosis import absence, advice, misreading
from observability.diagnosis.case import Case, changed_since, where_on_site
from observability.diagnosis.report import Cause
from observability.expectations import Expectation
from observability.replay import rerun


def explain(case: Case, wanted: Expectation) -> Cause:
    """`wanted` is the expectation as far as the site's own text can be held to it."""
    case.note(
        "recording", "The question was declined." if case.declined else "The evidence lacked what you expect."
    )
    if url := where_on_site(wanted):
        case.note("today's index", f"It is on {url}.")
    elif wanted.rank_in(case.candidates):
        return case.leave_open(
            "today's index", "Search saw it then, but it has since been edited or removed."
        )
    else:
        return absence.explain(case, wanted)
    if hidden_by := [each.fix for each in rules.stored().exclusions if each.covers(*url.partition("#")[::2])]:
        fact = f"Fix {hidden_by[0]} now excludes it, so no rerun can find it."
        return case.leave_open("today's index", fact, advice.FOR_CAUSE[Cause.FIX])
    today = case.research_again()
    if case.research_failures and case.is_mended_in(case.research_again(retrying=True), wanted):
        case.note("recording", f"Part of the run failed: {case.research_failures}")
        return case.conclude(Cause.PROVIDER, "rerun", "With nothing failing, the same question finds it.")
    if today is None:
        return case.leave_open("rerun", "A model failed in the rerun.", advice.CHECK_MODELS)
    if not case.is_mended_in(today, wanted):
        return misreading.explain(case, wanted) or _in_search(case, wanted)
    if _held_then(case, wanted):
        case.note("rerun", "The same question finds it today, although its page has not changed.")
        case.advice = advice.SEE_TODAYS
        return _in_search(case, wanted)
    if is_the_contents_doing(case, today):
        return case.conclude(Cause.CONTENT_CHANGED, "rerun", "The same search finds it in today's index.")
    fact = "The same question finds it today, but nothing shows that a change to the site is why."
    return case.leave_open("rerun", fact, advice.SEE_TODAYS)


def is_the_contents_doing(case: Case, today: Run) -> bool:
    """A rerun can also differ because of an upgrade, or of a fix."""
    moved = today.index_version != case.run.index_version and today.fixes == case.run.fixes
    return moved and loop.wait(rerun.exactly(case.run)).ports.divergence() is None


def _in_search(case: Case, wanted: Expectation) -> Cause:
    ranks = [(rank, found) for _, found in case.searches if (rank := wanted.rank_in(found.candidates))]
    if not ranks:
        return _never_a_candidate(case, wanted)
    rank, found = min(ranks, key=lambda pair: pair[0])
    if rank <= found.evidence_count:
        return case.conclude(Cause.RANKING, "recording", "The other searches' evidence left no room for it.")
    if rank == 1:
        odds = "" if found.odds is None else f" Its log odds were {found.odds:+.2f}, and must be above 0."
        fact = f"Search ranked it first, but was not sure enough that it answers.{odds}"
        return case.conclude(Cause.UNSURE, "recording", fact)
    kept = f"kept {found.evidence_count}" if found.evidence_count else "was sure of none"
    case.note("recording", f"Search ranked it {rank} of {len(found.candidates)}, and {kept}.")
    return case.conclude(Cause.RANKING, "recording", f"What came first was {found.candidates[0].url}.")


def _never_a_candidate(case: Case, wanted: Expectation) -> Cause:
    given = case.run.input
    if not case.searches:
        fact = "It was not among what was listed or read, and a plain search does not find it either."
        return case.conclude(Cause.RETRIEVAL, "rerun", fact)
    if given.config.hyde_enabled or given.config.multi_query_enabled:
        plain = replace(given, config=replace(given.config, hyde_enabled=False, multi_query_enabled=False))
        if case.is_mended_in(case.research_again(plain), wanted):
            case.note(
                "rerun", "With HyDE and Multi-Query off, it is in the evidence: they led the search away."
            )
    count = len({hit.hash for hit in case.candidates})
    return case.conclude(Cause.RETRIEVAL, "recording", f"It was not among the {count} candidates.")


def _held_then(case: Case, wanted: Expectation) -> bool:
    """Whether the recorded search saw the passage, on a page that has not changed since."""
    rank = wanted.rank_in(case.candidates)
    return rank is not None and not changed_since([case.candidates[rank - 1].page])
