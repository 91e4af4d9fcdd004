"""Why an answer went wrong although the evidence was there."""

from chat.pipeline import citations
from chat.pipeline.run import Outcome
from chat.text.terms import terms
from observability.diagnosis import advice, before_writing
from observability.diagnosis.case import WRITING, Case, answer_again, quotes_of
from observability.diagnosis.report import Cause
from observability.expectations import Expectation
from observability.matching import contains


def right_draft_rejected(case: Case) -> Cause | None:
    """Only expected words can show that a draft was right. Citing the right page cannot."""
    for number, draft in enumerate(case.run.drafts if case.expected.text else (), 1):
        unjudged = draft.rejected_by == "Critic" and draft is case.run.drafts[-1] and _ended_by_provider(case)
        if draft.problems and not unjudged and contains(draft.text, case.expected.text):
            case.note("recording", f"Draft {number} had what you expect.")
            fact = f"{draft.rejected_by} rejected it: {' '.join(draft.problems)}"
            return case.conclude(Cause.GATE, "recording", fact)
    return None


def _ended_by_provider(case: Case) -> bool:
    calls = case.run.model_calls
    return bool(calls and calls[-1].error and calls[-1].request.stage in WRITING)


def why_degraded(case: Case) -> Cause:
    if _ended_by_provider(case):
        call = case.run.model_calls[-1]
        fact = f"The {call.request.stage}'s model, {call.request.model}, gave no reply: {call.error}"
        return case.conclude(Cause.PROVIDER, "recording", fact)
    drafts = case.run.drafts
    for number, draft in enumerate(drafts, 1):
        case.note("recording", f"{draft.rejected_by} rejected draft {number}: {' '.join(draft.problems)}")
    if case.expected.text or all(draft.rejected_by == "Validation" for draft in drafts):
        return case.conclude(Cause.WRITER, "recording", "No draft was right, so none was sent.")
    rejudged = answer_again(case.run.input, case.calls_except("critic"))
    accepted = (
        rejudged.drafts[-1] if rejudged.result and rejudged.result.outcome == Outcome.ANSWERED else None
    )
    if (
        accepted
        and any(draft.text == accepted.text for draft in drafts)
        and _cites_expected(case, accepted.text)
    ):
        return case.conclude(Cause.GATE, "rerun", "Asked again, the Critic accepts a draft that it rejected.")
    return case.leave_open("rerun", "Nothing shows whether a rejected draft was right.")


def _cites_expected(case: Case, draft: str) -> bool:
    return case.expected.met_by(*citations.publish_draft(draft, case.result.evidence))


def why_unquoted(case: Case, wanted: Expectation) -> Cause | None:
    """With no model, the answer is a few sentences of the best one or two passages."""
    own = next(((hit, text) for hit, text in quotes_of(case.run) if wanted.rank_in([hit])), None)
    if case.is_met_by(case.run):
        is_cut = own and wanted.passage and not wanted.text and set(terms(own[0].text)) - set(terms(own[1]))
        if not is_cut:
            return None
    elif case.is_met_by(case.research_again()):
        return case.leave_open("rerun", "The same question gets it right today.", advice.SEE_TODAYS)
    if own is None:
        return before_writing.why_passed_over(case, wanted)
    return case.conclude(Cause.QUOTE, "recording", f"Only this part of that passage was quoted: {own[1]}")


def why_unused(case: Case) -> Cause:
    """The evidence held what was expected, and the answer that was accepted does not."""
    if case.has_history and case.is_met_by(case.write_again(history=False)):
        # A model may simply do better on a second try, so the history must fail a second try too.
        with_history = case.write_again(history=True)
        if with_history and not case.is_met_by(with_history):
            return case.conclude(
                Cause.HISTORY, "rerun", "The answer is right without the history, and not with it."
            )
    if case.declined and not case.expected.text and not case.is_met_by(case.write_again(history=True)):
        fact = "The Writer declines again. The page was in its evidence, but the answer may not have been."
        return case.leave_open("rerun", fact)
    did = (
        "The Writer said that the evidence has no answer."
        if case.declined
        else "The accepted draft left it out."
    )
    return case.conclude(Cause.WRITER, "recording", did)
