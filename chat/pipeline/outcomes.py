"""The ways in which a run can end."""

from chat.corpus.queries import PageRef
from chat.pipeline import citations, lists, markdown, quoter
from chat.pipeline.engine import Context
from chat.pipeline.plans import Plan
from chat.pipeline.research import Findings
from chat.pipeline.run import Critique, Draft, Outcome, RunResult
from chat.pipeline.wording import WORDING

MAX_RELATED = 3


def answered(plan: Plan, findings: Findings, draft: Draft) -> RunResult:
    if plan.listing and findings.catalogue:
        sources = findings.catalogue.pages
        introduction = citations.publish(draft.text, findings.evidence, sources)
        answer = f"{introduction}\n\n{lists.written(plan.listing, findings.catalogue)}"
    else:
        answer, sources = citations.publish_draft(draft.text, findings.evidence)
    return _result(_corrected(plan, findings) + answer, Outcome.ANSWERED, findings, sources, draft.critique)


async def extracted(run: Context, plan: Plan, findings: Findings, outcome: Outcome) -> RunResult:
    if plan.listing and (listed := findings.catalogue):
        answer, sources = lists.written(plan.listing, listed), listed.pages
        return _result(answer, outcome if listed.total else Outcome.DECLINED, findings, sources)
    answer, sources = await quoter.answer(run, plan, findings) if findings.is_sure else ("", ())
    return (
        _result(_corrected(plan, findings) + answer, outcome, findings, sources)
        if answer
        else declined(run, plan, findings)
    )


async def degraded(run: Context, plan: Plan, findings: Findings) -> RunResult:
    async with run.step("Fallback") as details:
        result = await extracted(run, plan, findings, Outcome.DEGRADED)
        details["sources_cited"] = len(result.sources)
    return result


def declined(run: Context, plan: Plan, findings: Findings) -> RunResult:
    words, config = WORDING[plan.language], run.config
    answer = citations.as_text(config.decline_message) if config.decline_message else words.declining
    answer = words.weakened if findings.is_weakened else answer
    answer += words.closest * bool(findings.related)
    if config.contact_url:
        answer += f"\n\n{markdown.link(words.contact, config.contact_url)}"
    return _result(answer, Outcome.DECLINED, findings, ())


def _corrected(plan: Plan, findings: Findings) -> str:
    form = WORDING[plan.language].corrected
    notes = [
        form.format(slip=markdown.escape(slip), word=word) for slip, word in findings.corrections.items()
    ]
    return " ".join(notes) + "\n\n" if notes else ""


def _result(
    answer: str,
    outcome: Outcome,
    findings: Findings,
    sources: tuple[PageRef, ...],
    critique: Critique | None = None,
) -> RunResult:
    cited = {page.url for page in sources}
    related = tuple(page for page in findings.related if page.url not in cited)[:MAX_RELATED]
    return RunResult(answer, outcome, findings.question, sources, related, findings.evidence, critique)
