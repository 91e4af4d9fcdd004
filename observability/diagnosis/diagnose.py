"""Follow the answer back, layer by layer, to the first one that can be shown to be at fault."""

from dataclasses import replace

from chat.models import ChatLog, Page
from chat.pipeline.markdown import without_citations
from chat.pipeline.run import Outcome, RunResult
from chat.text import scripts
from chat.text.terms import terms
from observability.diagnosis import after_research, before_writing, unprompted
from observability.diagnosis.case import (
    Case,
    answer_again,
    changed_since,
    todays_models,
    where_on_site,
)
from observability.diagnosis.report import NEXT_STEPS, Cause, Diagnosis, Finding
from observability.expectations import Expectation
from observability.replay import subject
from observability.replay.subject import Subject

SUPPORTED = 1 / 3


def diagnose(log: ChatLog, expected: Expectation) -> Diagnosis:
    turn = subject.load(log)
    if log.status != ChatLog.Status.COMPLETED or turn.run is None or turn.run.result is None:
        ended = f"The turn is {log.status}, so the visitor got no answer. {log.error}".strip()
        fact = "Its recording was pruned or erased." if log.status == ChatLog.Status.COMPLETED else ended
        next_step = "Ask the question again, and diagnose the new run."
        return Diagnosis(log.trace_id, Cause.UNDETERMINED, (Finding("chat log", fact),), next_step)
    case = Case(turn.run, turn.run.result, Expectation(expected.page.strip(), expected.text.strip()))
    cause = (_the_cache(case, turn) if log.cached else None) or _the_run(case)
    next_step = NEXT_STEPS[cause]
    if cause is Cause.UNDETERMINED and case.expected.text:
        next_step = "Read the run with `askai show_run`, or expect other words."
    elif log.cached and cause not in (Cause.CACHE, Cause.UNDETERMINED, Cause.CONTENT_CHANGED):
        next_step += " The cache repeats this answer until its entry is evicted or retired."
    return Diagnosis(log.trace_id, cause, tuple(case.findings), next_step)


def _the_cache(case: Case, turn: Subject) -> Cause | None:
    """None where a fresh run is no better, so that the fault lies in the run that wrote the entry."""
    log, stored = turn.log, case.result
    case.note(
        "cache",
        f"No stage ran. The visitor got what run {log.cached_from_id and log.cached_from_id.hex} answered to"
        f" “{case.run.input.question}”, at similarity {log.cache_similarity:.2f}.",
    )
    if case.expected and case.is_met_by(stored):
        return None
    fresh = answer_again(replace(turn.input, config=todays_models(turn.input)))
    if fresh.result is None or fresh.failures:
        fact = f"A fresh run failed, so the cache could not be ruled out: {'; '.join(fresh.failures)}"
        return case.conclude(Cause.UNDETERMINED, "rerun", fact)
    if not (case.is_met_by(fresh.result) if case.expected else _says_otherwise(fresh.result, stored)):
        case.note(
            "rerun", "Without the cache the answer is no better. What follows is of the run that wrote it."
        )
        return None
    case.note("rerun", f"Without the cache, the answer is: {without_citations(fresh.result.answer)[:300]}")
    # The entry was checked against the index of its hit, so a later change is not the cache's fault.
    if fresh.index_version != log.index_version and _evidence_moved(case):
        return case.conclude(
            Cause.CONTENT_CHANGED, "today's index", "Its evidence changed after it was served."
        )
    return Cause.CACHE


def _says_otherwise(fresh: RunResult, stored: RunResult) -> bool:
    """A model rewords on every run. So: other pages, or words that neither it nor its evidence now has."""
    if {page.url for page in fresh.sources} != {page.url for page in stored.sources}:
        return True
    then = set(terms(without_citations(stored.answer)))
    now = terms(" ".join((fresh.answer, *(hit.text for hit in fresh.evidence))))
    return len(then.intersection(now)) < SUPPORTED * len(then)


def _evidence_moved(case: Case) -> bool:
    today = case.research_again()
    return today is not None and {hit.hash for hit in today} != {hit.hash for hit in case.result.evidence}


def _the_run(case: Case) -> Cause:
    degraded = case.result.outcome == Outcome.DEGRADED
    if not case.expected:
        return after_research.why_degraded(case) if degraded else unprompted.explain(case)
    met = case.is_met_by(case.result)
    if (degraded or not met) and (cause := after_research.right_draft_rejected(case)):
        return cause
    wanted = _of_the_site(case.expected)
    rank = wanted.rank_in(case.result.evidence)
    if rank is None and not met:
        return before_writing.explain(case, wanted)
    if rank:
        hit = case.result.evidence[rank - 1]
        case.note("recording", f"What you expect was evidence [{rank}], from {hit.url}.")
        if not wanted.text and not degraded and changed_since([hit.page]):
            return case.conclude(Cause.CONTENT_CHANGED, "today's index", "That page has changed since.")
    if degraded:
        return after_research.why_degraded(case)
    if met:
        return case.conclude(Cause.UNDETERMINED, "chat log", "The answer already has what you expect.")
    return after_research.why_unused(case)


def _of_the_site(expected: Expectation) -> Expectation:
    """An answer's words will not be found on a page in the other language."""
    pages = Page.objects.filter(url__in=expected.urls)
    in_english = scripts.detect(expected.text) == scripts.ENGLISH
    translated = pages and all((page.language == scripts.ENGLISH) != in_english for page in pages)
    has_words = any(character.isalpha() for character in expected.text)
    return (
        Expectation(expected.page) if translated and has_words and not where_on_site(expected) else expected
    )
