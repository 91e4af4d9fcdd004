"""Whether the cache is why an answer was wrong, or only repeats a run that was."""

import re
from dataclasses import replace

from chat.pipeline.markdown import without_citations, without_links
from chat.pipeline.run import RunResult
from chat.text.terms import terms
from observability.diagnosis import absence, advice
from observability.diagnosis.case import Case, answer_again, evidence_of, todays_models, where_on_site
from observability.diagnosis.report import Cause
from observability.replay.subject import Subject

SUPPORTED = 1 / 2
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def explain(case: Case, turn: Subject) -> Cause | None:
    """None where a fresh run is not shown to be better, so that the run that wrote the entry is next."""
    log, expected = turn.log, case.expected
    case.note(
        "cache",
        f"No stage ran. The visitor got what run {log.cached_from_id and log.cached_from_id.hex} answered to"
        f" “{case.run.input.question}”, at similarity {log.cache_similarity:.2f}.",
    )
    met = case.is_met_by(case.run)
    if expected.text and met:
        return None
    fresh = answer_again(replace(turn.input, config=todays_models(turn.input)))
    if fresh.result is None or fresh.failures:
        fact = f"A fresh run failed, so the cache could not be ruled out: {'; '.join(fresh.failures)}"
        return case.leave_open("rerun", fact, advice.CHECK_MODELS)
    if fresh.result.answer == case.result.answer:
        case.note(
            "rerun", "Without the cache the answer is the same. What follows is of the run that wrote it."
        )
        return None
    case.note("rerun", f"Without the cache, the answer is: {without_citations(fresh.result.answer)[:300]}")
    is_better = case.is_met_by(fresh) and not met
    # Both may cite the right page, and neither may have the owner's own wording.
    cannot_tell = not is_better and (met or not expected or not where_on_site(expected))
    if not (is_better or (cannot_tell and _says_otherwise(fresh.result, case.result))):
        if cannot_tell:
            return case.leave_open(
                "rerun", "Nothing shows which of the two is right.", advice.EVICT_IF_BETTER
            )
        case.note("rerun", "That lacks what you expect too. What follows is of the run that wrote the entry.")
        return None
    # The entry was checked against the index of its hit, so a later change is not the cache's fault.
    if fresh.fixes != case.run.fixes:
        return case.leave_open(
            "rerun", "A fix has been saved or undone since it was served.", advice.SEE_TODAYS
        )
    if fresh.index_version != log.index_version and _evidence_moved(case):
        return case.conclude(
            Cause.CONTENT_CHANGED, "today's index", "Its evidence changed after it was served."
        )
    return Cause.CACHE


def _says_otherwise(fresh: RunResult, stored: RunResult) -> bool:
    """A model rewords on every run. So: other pages, or what neither it nor its evidence now says."""
    if {page.url for page in fresh.sources} != {page.url for page in stored.sources}:
        return True
    then, said = (without_links(result.answer) for result in (stored, fresh))
    now = " ".join((stored.standalone_question, said, *map(absence.whole, fresh.evidence)))
    if set(_NUMBER.findall(then)) - set(_NUMBER.findall(now)):
        return True
    claims = set(terms(then)) - set(terms(stored.standalone_question))
    return len(claims.intersection(terms(now))) < SUPPORTED * len(claims)


def _evidence_moved(case: Case) -> bool:
    today = case.research_again()
    return today is not None and {h.hash for h in evidence_of(today)} != {
        h.hash for h in case.result.evidence
    }
