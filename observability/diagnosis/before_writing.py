"""Why the evidence lacked what was expected."""

from dataclasses import replace

from chat.corpus.fixes import rules
from chat.corpus.fixes.places import Place
from chat.pipeline.run import Run
from chat.runtime import loop
from observability.diagnosis import absence, advice, misreading, searching
from observability.diagnosis.case import Case, changed_since, quotes_of, where_on_site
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
    place = Place.at(url)
    if hidden_by := [each.fix for each in rules.stored().exclusions if each.covers(place.url, place.anchor)]:
        fact = f"Fix {hidden_by[0]} now excludes it, so no rerun can find it."
        return case.leave_open("today's index", fact, advice.FOR_CAUSE[Cause.FIX])
    today = case.research_again()
    if case.research_failures and case.is_mended_in(case.research_again(retrying=True), wanted):
        case.note("recording", f"Part of the run failed: {case.research_failures}")
        return case.conclude(Cause.PROVIDER, "rerun", "With nothing failing, the same question finds it.")
    if today is None:
        return case.leave_open("rerun", "A model failed in the rerun.", advice.CHECK_MODELS)
    if not case.is_mended_in(today, wanted):
        return why_passed_over(case, wanted)
    if _held_then(case, wanted):
        case.note("rerun", "The same question finds it today, although its page has not changed.")
        case.advice = advice.SEE_TODAYS
        return searching.explain(case, wanted)
    if is_the_contents_doing(case, today):
        return case.conclude(Cause.CONTENT_CHANGED, "rerun", "The same search finds it in today's index.")
    fact = "The same question finds it today, but nothing shows that a change to the site is why."
    return case.leave_open("rerun", fact, advice.SEE_TODAYS)


def why_passed_over(case: Case, wanted: Expectation) -> Cause:
    """Owners pick by the page as often as by the passage, so the cause must hold for all of that page."""
    page = replace(wanted, passage="")
    if wanted.passage and (
        quoted := next((hit for hit, _ in quotes_of(case.run) if page.rank_in([hit])), None)
    ):
        return case.conclude(Cause.QUOTE, "recording", f"Another part of that page was quoted: {quoted.url}")
    sought = wanted if case.has_writer and page.rank_in(case.evidence) else page
    return misreading.explain(case, sought) or searching.explain(case, sought)


def is_the_contents_doing(case: Case, today: Run) -> bool:
    """A rerun can also differ because of an upgrade, or of a fix."""
    moved = today.index_version != case.run.index_version and today.fixes == case.run.fixes
    return moved and loop.wait(rerun.exactly(case.run)).ports.divergence() is None


def _held_then(case: Case, wanted: Expectation) -> bool:
    """Whether the recorded search saw the passage, on a page that has not changed since."""
    rank = wanted.rank_in(case.candidates)
    return rank is not None and not changed_since([case.candidates[rank - 1].page])
