"""Follow the answer back, layer by layer, to the first one that can be shown to be at fault."""

from dataclasses import replace

from chat.corpus.queries import Hit
from chat.models import ChatLog, Page
from chat.runtime import loop
from chat.text import scripts
from chat.turn import saved_settings
from observability.diagnosis import (
    absence,
    advice,
    after_research,
    before_writing,
    caching,
    likeliest,
    own_fixes,
    unprompted,
)
from observability.diagnosis.case import Case, gone_since, where_on_site
from observability.diagnosis.report import Action, Cause, Diagnosis, Finding
from observability.expectations import Expectation
from observability.pages import PageNames
from observability.replay import subject

_MENDED_BY_PREFERRING = {
    *(Cause.INTENT, Cause.SPELLING, Cause.HISTORY, Cause.CURRENT_PAGE),
    *(Cause.RETRIEVAL, Cause.RANKING, Cause.UNSURE, Cause.QUOTE, Cause.UNDETERMINED),
}


def diagnose(log: ChatLog, expected: Expectation, *, offer: bool = True) -> Diagnosis:
    """Unless the right passage is known, `offer` spends a few seconds on finding the likeliest."""
    turn = subject.load(log)
    if log.status != ChatLog.Status.COMPLETED or turn.run is None or turn.run.result is None:
        ended = f"The turn is {log.status}, so the visitor got no answer. {log.error}".strip()
        fact = "Its recording was pruned or erased." if log.status == ChatLog.Status.COMPLETED else ended
        return Diagnosis(
            log.trace_id, Cause.UNDETERMINED, (Finding("chat log", fact),), advice.ASK_AGAIN.words
        )
    case = Case(
        turn.run, turn.run.result, replace(expected, page=expected.page.strip(), text=expected.text.strip())
    )
    settle_the_page(case)
    cause = (caching.explain(case, turn) if log.cached else None) or explain(case)

    place = where_on_site(case.expected) if case.expected else None
    passages = _to_pick_from(log, case.expected, place) if offer else []
    next_step = case.advice or advice.FOR_CAUSE[cause]
    if next_step.action is Action.PICK and not passages:
        next_step = advice.WRITE_IT
    words = next_step.worded(has_model=bool(loop.wait(saved_settings.current()).model_for("writer")))
    if case.expected.passage and next_step.action is Action.FIX and cause in _MENDED_BY_PREFERRING:
        words += " If another part of that page answers better, it is among the remedies that fit."
    if log.cached and cause not in (Cause.CACHE, Cause.UNDETERMINED, Cause.CONTENT_CHANGED):
        words += " The cache repeats this answer until its entry is evicted or retired."
    page = (case.page or place or "") if cause in _MENDED_BY_PREFERRING else ""
    return Diagnosis(
        log.trace_id, cause, tuple(case.findings), words, next_step.action, page, tuple(passages)
    )


def _to_pick_from(log: ChatLog, expected: Expectation, place: str | None) -> list[Hit]:
    """The likeliest pages until the page is known, and then its likeliest passages until one of those is."""
    if expected.search.strip() or not place:
        return likeliest.passages(log, expected.search.strip())
    return [] if expected.passage or expected.text else likeliest.on_page(log, place)[: likeliest.OFFERED]


def settle_the_page(case: Case) -> None:
    """The owner may have misspelt its name, or named it in another language than search found it in."""
    expected = case.expected
    if not expected.page or any(expected.is_page(hit.page) for hit in (*case.candidates, *case.evidence)):
        return
    if not expected.urls and (meant := _misspelt(expected.page)):
        case.expected = expected = replace(expected, page=meant)
        case.note("today's index", f"No page has that name, so it was taken for {expected.page}.")
    keys = Page.objects.filter(url__in=expected.urls).values("translation_key")
    twins = set(Page.objects.filter(translation_key__in=keys).values_list("url", flat=True)) - expected.urls
    if found := next((hit.page.url for hit in case.candidates if hit.page.url in twins), None):
        case.expected = replace(expected, page=found, passage="")
        case.note("recording", f"Search keeps one language of a page, and that was {found}.")


def _misspelt(name: str) -> str | None:
    """The one page that a name is close to, unless it is the very name of a page that is not indexed."""
    close = Page.objects.filter(url__in=PageNames().misspelt(name)).order_by("url")
    is_clear = len({page.translation_key for page in close}) == 1
    return close[0].url if is_clear and not absence.names_an_unindexed_file(name) else None


def explain(case: Case) -> Cause:
    if cause := own_fixes.explain(case):
        return cause
    if case.expected:
        return _against_the_expectation(case)
    return after_research.why_degraded(case) if case.degraded else unprompted.explain(case)


def _against_the_expectation(case: Case) -> Cause:
    met, degraded = case.is_met_by(case.run), case.degraded
    if (degraded or not met) and (cause := after_research.right_draft_rejected(case)):
        return cause
    wanted = _of_the_site(case.expected)
    if wanted.urls and not (wanted.text or degraded) and (cause := absence.in_folders(case)):
        return cause
    rank = wanted.rank_in(case.evidence)
    if rank is None and not met:
        return before_writing.explain(case, wanted)
    if rank:
        hit = case.evidence[rank - 1]
        case.note("recording", f"What you expect was evidence [{rank}], from {hit.url}.")
        if not (wanted.text or degraded or case.run.catalogues) and gone_since([hit]):
            return case.conclude(Cause.CONTENT_CHANGED, "today's index", "That passage has changed since.")
    if degraded:
        return after_research.why_degraded(case)
    if not case.has_writer and (cause := after_research.why_unquoted(case, wanted)):
        return cause
    if met:
        has = "has what you expect" if case.expected.text else "cites it, which does not show what is wrong"
        return case.leave_open("chat log", f"The answer already {has}.")
    return after_research.why_unused(case)


def _of_the_site(expected: Expectation) -> Expectation:
    """An answer's words will not be found on a page in the other language."""
    pages = Page.objects.filter(url__in=expected.urls)
    in_english = scripts.detect(expected.text) == scripts.ENGLISH
    translated = pages and all((page.language == scripts.ENGLISH) != in_english for page in pages)
    has_words = any(character.isalpha() for character in expected.text)
    return (
        replace(expected, text="") if translated and has_words and not where_on_site(expected) else expected
    )
