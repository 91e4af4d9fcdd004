"""What can be proved with no word from the owner on what the right answer is."""

from chat.pipeline.run import Outcome
from chat.pipeline.signals import followups
from chat.text.terms import question_terms, terms
from observability.diagnosis.case import Case, changed_since
from observability.diagnosis.report import Cause


def explain(case: Case) -> Cause:
    if case.result.outcome == Outcome.SMALL_TALK:
        return case.conclude(
            Cause.UNDETERMINED, "recording", "It was taken for small talk, which needs no page."
        )
    declined = not case.result.evidence
    if changed := changed_since(case.result.sources):
        fact = f"It cites what has since been edited or removed: {', '.join(changed)}"
        return case.conclude(Cause.CONTENT_CHANGED, "today's index", fact)
    today = case.research_again(retrying=True)
    if today and today[0].hash not in {hit.hash for hit in case.result.evidence}:
        if case.research_failures:
            case.note("recording", f"Part of the run failed: {case.research_failures}")
            return case.conclude(
                Cause.PROVIDER, "rerun", "With nothing failing, the best evidence is different."
            )
        return case.conclude(Cause.CONTENT_CHANGED, "rerun", f"The same search now leads to {today[0].url}.")
    if cause := _led_away_by_history(case):
        return cause
    if declined and today == () and (absent := _absent_words(case)):
        return case.conclude(
            Cause.CONTENT_GAP, "rerun", f"It is still declined, and no candidate has: {absent}"
        )
    if case.result.outcome != Outcome.DECLINED:
        case.note("today's index", "The pages that it cites are unchanged.")
    return case.conclude(Cause.UNDETERMINED, "recording", "Nothing shows a fault without an expectation.")


def _led_away_by_history(case: Case) -> Cause | None:
    """A question that names its own subject, and that the history sent to other pages altogether."""
    question = case.run.input.question
    if case.result.standalone_question == question or followups.recognise(question):
        return None
    alone = case.research_again(history=False)
    if not alone or {hit.page.url for hit in alone} & {page.url for page in case.result.sources}:
        return None
    case.note(
        "recording", f"With the thread's history, the search was for: {case.result.standalone_question}"
    )
    return case.conclude(
        Cause.HISTORY, "rerun", f"Without the history, the question leads to {alone[0].url}."
    )


def _absent_words(case: Case) -> str:
    """The question's words that nothing found has, if they are most of it."""
    asked = question_terms(case.result.standalone_question)
    seen = set(terms(" ".join(f"{hit.page.title} {hit.text}" for hit in case.candidates)))
    absent = [term for term in asked if term not in seen]
    return ", ".join(absent[:10]) if 2 * len(absent) > len(asked) else ""
