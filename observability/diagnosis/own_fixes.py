"""Whether one of the owner's own fixes is why an answer was wrong."""

from chat.corpus.fixes import rules
from observability.diagnosis.case import Case, used_by
from observability.diagnosis.report import Cause


def explain(case: Case) -> Cause | None:
    ruling, expected = case.run.input.ruling, case.expected
    if ruling and ruling.answer:
        return case.conclude(
            Cause.FIX, "recording", f"It is the written answer of fix {ruling.fix}. No search ran."
        )
    if not expected or case.is_met_by(case.run):
        return None
    if expected.rank_in(case.evidence if case.has_writer else used_by(case.run)) is None:
        for _, found in case.searches:
            if found.evidence and (first := found.evidence[0]).preferred:
                fact = f"Fix {found.fixes[-1]} had it answered from {first.url}."
                return case.conclude(Cause.FIX, "recording", fact)
    for exclusion in rules.stored().exclusions:
        if exclusion.fix in case.run.fixes and any(map(exclusion.covers, expected.urls)):
            return case.conclude(Cause.FIX, "recording", f"Fix {exclusion.fix} excludes {exclusion.url}.")
    if case.run.fixes and case.is_mended_in(case.research_again(fixes=rules.Rules()), expected):
        case.note("recording", f"It was shaped by fix {', '.join(map(str, case.run.fixes))}.")
        return case.conclude(Cause.FIX, "rerun", "With no fixes, the same question finds what you expect.")
    return None
