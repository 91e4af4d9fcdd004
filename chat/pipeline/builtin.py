"""The built-in engine: Planner, Research, then Writer, Validation and Critic for up to three drafts."""

from chat.pipeline import citations, critic, outcomes, planner, validation, writer
from chat.pipeline.engine import Context
from chat.pipeline.planner import Plan
from chat.pipeline.research import Findings, research
from chat.pipeline.run import Draft, Outcome, RunResult
from chat.providers.errors import ProviderError
from chat.providers.messages import ModelReply

MAX_DRAFTS = 3


async def answer(run: Context) -> RunResult:
    async with run.step("Planner") as details:
        plan = await planner.plan(run)
        details.update(
            follow_up=bool(run.history.turns) and plan.question != run.question,
            catalogue=plan.catalogue_topic is not None,
        )

    async with run.step("Research") as details:
        findings = await research(run, plan)
        details["chunks_found"] = len(findings.evidence)
        details["sources_found"] = len(citations.pages_of(findings.evidence))
        details.update({f"{part}_failed": True for part in findings.failed})

    if not findings.evidence:
        return outcomes.declined(plan, findings)
    if not run.has_model("writer"):
        return await _quoted(run, plan, findings)
    try:
        result = await _drafted(run, plan, findings)
    except ProviderError:  # The failed step has recorded it.
        result = None
    return result or await outcomes.degraded(run, plan, findings)


async def _quoted(run: Context, plan: Plan, findings: Findings) -> RunResult:
    async with run.step("Writer") as details:
        result = await outcomes.extracted(run, plan, findings, Outcome.QUOTED)
        details["quoting"] = True
    async with run.step("Validation") as details:
        details["passed"] = passed = citations.links_only_to(result.answer, findings.evidence)
    return result if passed else outcomes.declined(plan, findings)


async def _drafted(run: Context, plan: Plan, findings: Findings) -> RunResult | None:
    draft = None
    for attempt in range(1, MAX_DRAFTS + 1):
        async with run.step("Writer") as details:
            details["attempt"] = attempt
            reply = await writer.write(run, plan, findings, rejected=draft)
        if writer.gives_up(reply.text):
            return None if findings.catalogue else outcomes.declined(plan, findings)
        draft = await _reviewed(run, plan, findings, reply)
        if not draft.problems:
            return outcomes.answered(plan, findings, draft)
    return None


async def _reviewed(run: Context, plan: Plan, findings: Findings, reply: ModelReply) -> Draft:
    text = writer.without_giving_up(reply.text)
    draft = await validation.validate(run, text, findings, plan.language, truncated=reply.truncated)
    if draft.problems or not (run.config.critic_enabled and run.has_model("critic")):
        return run.keep_draft(draft)
    try:
        async with run.step("Critic") as details:
            critique = await critic.judge(run, findings, draft.text)
            objections = critic.objections(critique)
            details["passed"] = not objections
    except ProviderError:
        run.keep_draft(Draft(draft.text, ("The Critic's model failed, so nothing judged it.",), "Critic"))
        raise
    return run.keep_draft(Draft(draft.text, objections, "Critic" if objections else "", critique))
