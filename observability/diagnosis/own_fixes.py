"""Whether one of the owner's own fixes is why an answer was wrong."""

from chat.corpus.fixes import rules
from observability.diagnosis.case import Case
from observability.diagnosis.report import Cause


def explain(case: Case) -> Cause | None:
    ruling, expected = case.run.input.ruling, case.expected
    if ruling and ruling.answer:
        return case.conclude(
            Cause.FIX, "recording", f"It is the written answer of fix {ruling.fix}. No search ran."
        )
    if not expected or case.is_met_by(case.run):
        return None
    if ruling and ruling.fix in case.run.fixes and expected.rank_in(case.evidence) is None:
        fact = f"Fix {ruling.fix} had it answered from {ruling.pages[0].url}."
        return case.conclude(Cause.FIX, "recording", fact)
    for exclusion in rules.stored().exclusions:
        if exclusion.fix in case.run.fixes and any(map(exclusion.covers, expected.urls)):
            return case.conclude(Cause.FIX, "recording", f"Fix {exclusion.fix} excludes {exclusion.url}.")
    if case.run.fixes and case.is_mended_in(case.research_again(fixes=rules.Rules()), expected):
        case.note("recording", f"It was shaped by fix {', '.join(map(str, case.run.fixes))}.")
        return case.conclude(Cause.FIX, "rerun", "With no fixes, the same question finds what you expect.")
    return None
