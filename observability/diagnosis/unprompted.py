"""What can be proved with no word from the owner on what the right answer is."""

from dataclasses import replace

from chat.pipeline.run import History
from chat.pipeline.signals import followups
from chat.text.terms import question_terms
from observability import understanding
from observability.diagnosis import absence, advice, before_writing, misreading
from observability.diagnosis.case import Case, evidence_of, gone_since, used_by
from observability.diagnosis.report import Cause


def explain(case: Case) -> Cause:
    understood = understanding.of(case.run)
    if understood.taken_for:
        case.note("recording", f"It was taken for {understood.taken_for}.")
    for slip, word in understood.corrections.items():
        case.note("recording", f"“{slip}” was corrected to “{word}”.")
    cause = (_led_away(case) or _since_then(case) or absence.in_folders(case)) if case.run.searches else None
    if cause := cause or (absence.of_the_subject(case) if case.searches else None):
        return cause
    if case.declined and case.candidates and not case.evidence:
        case.note("recording", f"Search was sure of nothing. What came first was {case.candidates[0].url}.")
    return case.leave_open("recording", "Nothing shows a fault until it is known what the answer should be.")


def _since_then(case: Case) -> Cause | None:
    """An edit counts only if it touches what the answer drew on, or puts a new passage first."""
    if gone := gone_since(used_by(case.run)):
        fact = f"It drew on what has since been edited or removed: {', '.join(hit.url for hit in gone)}"
        return case.conclude(Cause.CONTENT_CHANGED, "today's index", fact)
    today = case.research_again(retrying=True)
    if not (today and (best := evidence_of(today)[:1])) or best[0].hash in {h.hash for h in case.evidence}:
        return None
    if case.research_failures:
        case.note("recording", f"Part of the run failed: {case.research_failures}")
        return case.conclude(Cause.PROVIDER, "rerun", "With nothing failing, the best evidence is different.")
    fact = f"The same question now leads to {best[0].url}."
    is_new = best[0].hash not in {hit.hash for hit in case.candidates}
    if is_new and before_writing.is_the_contents_doing(case, today):
        return case.conclude(Cause.CONTENT_CHANGED, "rerun", fact)
    return case.leave_open("rerun", fact, advice.SEE_TODAYS)


def _led_away(case: Case) -> Cause | None:
    """A question that names a subject of its own, which its context drowned and which it finds alone."""
    given = case.run.input
    follow_up = followups.recognise(given.question)
    if not (case.has_history or given.page) or (follow_up and len(question_terms(given.question)) < 2):
        return None
    held = absence.best_share(given.question, map(absence.whole, used_by(case.run)))
    # A real follow-up is often answered in other words than its own, so the test is harder for one.
    if held > (0 if follow_up else 1 / 2) or (follow_up and follow_up.kind is followups.Kind.PRONOUN):
        return None
    alone = evidence_of(case.research_again(replace(given, history=History(), page=None)))[:1]
    if absence.best_share(given.question, map(absence.whole, alone)) <= 1 / 2:
        return None
    if alone[0].page.url in {hit.page.url for hit in evidence_of(case.research_again())[:1]}:
        return None  # It leads there in its context too.
    if alone[0].page.url in {page.url for page in case.result.sources}:
        return None
    case.page = alone[0].url
    fact = f"Asked alone, the question leads to {alone[0].url}, which has most of its words."
    if case.has_history:
        case.note("recording", misreading.in_thread(case))
    return case.conclude(Cause.HISTORY if case.has_history else Cause.CURRENT_PAGE, "rerun", fact)
