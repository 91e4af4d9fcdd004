"""The ways in which a run can end."""

from chat.corpus.queries import PageRef
from chat.pipeline import citations, quoter
from chat.pipeline.engine import Context
from chat.pipeline.planner import Plan
from chat.pipeline.research import Findings
from chat.pipeline.run import Critique, Draft, Outcome, RunResult
from chat.pipeline.wording import WORDING

MAX_RELATED = 3


def answered(plan: Plan, findings: Findings, draft: Draft) -> RunResult:
    listed = findings.catalogue
    if listed is None:
        answer, sources = citations.publish_draft(draft.text, findings.evidence)
    else:
        sources = listed.pages
        introduction = citations.publish(draft.text, findings.evidence, sources)
        answer = f"{introduction}\n\n{quoter.listing(listed, plan.language)}"
    return _result(answer, Outcome.ANSWERED, findings, sources, draft.critique)


async def extracted(run: Context, plan: Plan, findings: Findings, outcome: Outcome) -> RunResult:
    answer, sources = await quoter.extract(run, plan, findings)
    return _result(answer, outcome, findings, sources) if answer else declined(plan, findings)


async def degraded(run: Context, plan: Plan, findings: Findings) -> RunResult:
    async with run.step("Fallback") as details:
        result = await extracted(run, plan, findings, Outcome.DEGRADED)
        details["sources_cited"] = len(result.sources)
    return result


def declined(plan: Plan, findings: Findings) -> RunResult:
    return _result(WORDING[plan.language].declining, Outcome.DECLINED, findings, ())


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
