"""The scoring rules. They look at text and ranks alone, so the same run always gets the same scores."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from chat.corpus.queries import Hit
from chat.pipeline.markdown import without_links
from chat.pipeline.run import Outcome, Run, RunResult
from observability.matching import contains
from shadow.evaluation.cases import Case

EVIDENCE_CHARACTERS = 2000
SHORT_ANSWER_CHARACTERS = 600


@dataclass(frozen=True, slots=True)
class Measure:
    name: str
    label: str
    decides: bool = True
    """Whether a comparison's verdict rests on it."""


MEASURES = (
    Measure("passed", "Passed every check"),
    Measure("evidence_recall", "Evidence recall"),
    Measure("page_cited", "Expected page cited"),
    Measure("answer_contained", "Answer contained"),
    Measure("short_answer_contained", f"Answer contained, in {SHORT_ANSWER_CHARACTERS} characters", False),
    Measure("required_text", "Required text present"),
    Measure("forbidden_text", "Forbidden text absent"),
    Measure("answered", "Answerable, and not declined"),
    Measure("declined_rightly", "Declined rightly"),
)


def score(
    case: Case, expected_urls: Collection[str], result: RunResult, ranked: Sequence[Hit]
) -> dict[str, bool]:
    """The measures that apply to this case, by name."""
    # Small talk offers nothing from the pages, so where one is expected or none will do, it is a decline.
    evades = result.outcome is Outcome.SMALL_TALK and (case.must_decline or bool(case.expected_pages))
    declined, answer = result.outcome is Outcome.DECLINED or evades, without_links(result.answer)
    scores = {"declined_rightly": declined} if case.must_decline else {"answered": not declined}
    if case.expected_pages:
        scores["page_cited"] = any(page.url in expected_urls for page in result.sources)
    if case.answers:
        scores["answer_contained"] = not declined and any(found(case.answers, answer))
    if case.required_text:
        scores["required_text"] = all(found(case.required_text, answer))
    if case.forbidden_text:
        scores["forbidden_text"] = not any(found(case.forbidden_text, answer))
    scores["passed"] = all(scores.values())  # So far, all that a visitor would notice.
    if case.answers:
        scores["short_answer_contained"] = (
            scores["answer_contained"] and len(answer) <= SHORT_ANSWER_CHARACTERS
        )
    if case.expected_pages or case.answers:
        scores["evidence_recall"] = recalled(
            ranked, expected_urls if case.expected_pages else None, case.answers
        )
    return scores


def ranked_passages(run: Run) -> tuple[Hit, ...]:
    """What the last search ranked, whether or not it was used. A catalogue has only its list."""
    if run.searches and (reply := run.searches[-1].reply):
        return reply.candidates
    return run.result.evidence if run.result else ()


def recalled(ranked: Iterable[Hit], urls: Collection[str] | None, answers: Sequence[str]) -> bool:
    """Whether an answer lies in one of these pages' text, within the first characters of the passages."""
    room = EVIDENCE_CHARACTERS
    for hit in ranked:
        if (urls is None or hit.page.url in urls) and (not answers or any(found(answers, hit.text[:room]))):
            return True
        room -= len(hit.text)
        if room <= 0:
            break
    return False


def found(needles: Iterable[str], text: str) -> list[bool]:
    return [contains(text, needle) for needle in needles]
