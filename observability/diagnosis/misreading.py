"""The ways in which a sound search is sent after the wrong thing. Each is shown by a rerun without it."""

from dataclasses import replace

from rapidfuzz import process
from rapidfuzz.distance import OSA

from chat.models import Passage
from chat.pipeline.run import History
from chat.text import english
from observability import understanding
from observability.diagnosis.case import Case
from observability.diagnosis.report import Cause
from observability.expectations import Expectation

MAX_SLIPS = 2


def explain(case: Case, wanted: Expectation) -> Cause | None:
    # A plain search drops the context too, so it shows the intent at fault only once that is ruled out.
    tests = (_context, _intent, _spelling) if case.searches else (_intent, _context)
    return next(filter(None, (test(case, wanted) for test in tests)), None)


def _context(case: Case, wanted: Expectation) -> Cause | None:
    given = case.run.input
    alone = replace(given, history=History())
    trials = [(Cause.HISTORY, alone, "the history")] * case.has_history
    if given.page:
        trials.append((Cause.CURRENT_PAGE, replace(given, page=None), "the visitor's page"))
        trials += [(Cause.HISTORY, replace(alone, page=None), "the history or the page")] * case.has_history
    for cause, without, what in trials:
        if case.is_mended_in(case.research_again(without), wanted):
            if cause is Cause.HISTORY:
                case.note("recording", in_thread(case))
            elif given.page:
                case.note("recording", f"The visitor was on {given.page.url}.")
            return case.conclude(cause, "rerun", f"Without {what}, the same question finds it.")
    return None


def in_thread(case: Case) -> str:
    if (understood := case.result.standalone_question) != case.run.input.question:
        return f"With the thread's history, the search was for: {understood}"
    return f"It was asked after “{case.run.input.history.turns[-1].question}”."


def _intent(case: Case, wanted: Expectation) -> Cause | None:
    if not (taken_for := understanding.of(case.run).taken_for):
        return None
    case.note("recording", f"It was taken for {taken_for}.")
    if case.is_mended_in(case.research_again(plainly=True), wanted):
        return case.conclude(Cause.INTENT, "rerun", "Taken for a plain question, it finds what you expect.")
    if case.run.searches or case.run.catalogues:
        return None
    case.note("rerun", "Taken for a plain question, it does not find what you expect either.")
    return case.conclude(Cause.INTENT, "recording", "Nothing was searched for.")


def _spelling(case: Case, wanted: Expectation) -> Cause | None:
    given = case.run.input
    for slip, taken in understanding.of(case.run).corrections.items():
        if (meant := _closest_word(slip, wanted)) == taken:
            continue
        case.note("recording", f"“{slip}” was corrected to “{taken}”.")
        for reading in filter(None, (meant, f"`{slip}`")):  # What stands in backticks is never corrected.
            asked = english.corrected(given.question, {slip: reading})
            if case.is_mended_in(case.research_again(replace(given, question=asked)), wanted):
                fact = f"Read as “{reading.strip('`')}”, it finds what you expect."
                return case.conclude(Cause.SPELLING, "rerun", fact)
        case.note("rerun", f"Left as “{slip}”, it does not find what you expect either.")
    return None


def _closest_word(slip: str, wanted: Expectation) -> str:
    """Of those that the expected page has, or else the expected text."""
    texts = Passage.objects.filter(page__url__in=wanted.urls).values_list("page__title", "text")
    words = english.PLAIN_WORD.findall(" ".join((wanted.text, *map(" ".join, texts))).lower())
    found = process.extractOne(slip.lower(), words, scorer=OSA.distance, score_cutoff=MAX_SLIPS)
    return found[0] if found else ""
