"""The built-in engine: Planner, Research, then Writer, Validation and Critic for up to three drafts.

Before any decline, the Planner's model gets one more look and one more search. So a run makes at most two
Planner calls, four Writer calls and three Critic calls.
"""

from dataclasses import replace

from chat.pipeline import (
    citations,
    critic,
    fixed,
    focus,
    outcomes,
    planner,
    profile_replies,
    refusals,
    retries,
    validation,
    writer,
)
from chat.pipeline.engine import Context
from chat.pipeline.plans import Intent, Plan
from chat.pipeline.research import Findings, research
from chat.pipeline.run import Draft, Outcome, RunResult
from chat.pipeline.signals import remarks
from chat.providers.errors import ProviderError
from chat.providers.messages import ModelReply, Usage

MAX_DRAFTS = 3


async def answer(run: Context) -> RunResult:
    if run.ruling and run.ruling.answer:
        return await fixed.written(run, run.ruling)
    async with run.step("Planner") as details:
        plan = fixed.plan(run, run.ruling) if run.ruling else await planner.plan(run)
        details.update(
            follow_up=bool(run.history.turns) and plan.question != run.question,
            catalogue=plan.listing is not None,
            intent=plan.remark or plan.intent,
        )
    findings, result = await _carried_out(run, plan)

    may_think = findings.resembles or (run.has_model("planner") and run.drafts_made < MAX_DRAFTS)
    if result.outcome is Outcome.DECLINED and may_think:
        async with run.step("Planner") as details:
            plan = await planner.think_again(run, plan, findings)
            details.update(second_look=True, intent=plan.remark or plan.intent)
        findings, result = await _carried_out(run, plan, given_up_on=findings)

    if result.outcome is Outcome.DECLINED and (courtesy := remarks.courtesy_in(run.question)):
        plan = replace(plan, intent=Intent.REMARK, remark=courtesy)
        result = profile_replies.reply(run, plan)
    return replace(result, focus=focus.after(run, plan, findings, result))


async def _carried_out(
    run: Context, plan: Plan, given_up_on: Findings | None = None
) -> tuple[Findings, RunResult]:
    if plan.intent is Intent.REMARK:
        return Findings((), plan.question), profile_replies.reply(run, plan)

    async with run.step("Research") as details:
        findings = await research(run, plan, expand=given_up_on is None)
        details["chunks_found"] = len(findings.evidence)
        details["sources_found"] = len(citations.pages_of(findings.evidence))
        details.update({f"{part}_failed": True for part in findings.failed})

    seen = {hit.hash for hit in given_up_on.evidence} if given_up_on else set()
    if findings.catalogue and not findings.evidence:
        return findings, await outcomes.extracted(run, plan, findings, Outcome.QUOTED)
    if seen.issuperset(hit.hash for hit in findings.evidence):
        return findings, outcomes.declined(run, plan, findings)
    if not run.has_model("writer"):
        return findings, await _quoted(run, plan, findings)
    try:
        result = await _drafted(run, plan, findings)
    except ProviderError:  # The failed step has recorded it.
        result = None
    return findings, result or await outcomes.degraded(run, plan, findings)


async def _quoted(run: Context, plan: Plan, findings: Findings) -> RunResult:
    async with run.step("Writer") as details:
        result = await outcomes.extracted(run, plan, findings, Outcome.QUOTED)
        details["quoting"] = True
    async with run.step("Validation") as details:
        details["passed"] = passed = citations.links_only_to(result.answer, findings.evidence)
    return result if passed else outcomes.declined(run, plan, findings)


async def _drafted(run: Context, plan: Plan, findings: Findings) -> RunResult | None:
    rejected: list[Draft] = []
    for attempt in range(run.drafts_made + 1, MAX_DRAFTS + 1):
        if cited := retries.cited_by_rule(rejected, findings.evidence):
            reply = ModelReply(cited, Usage())
        elif retries.cannot_help(rejected):
            break
        else:
            async with run.step("Writer") as details:
                details["attempt"] = attempt
                reply = await writer.write(run, plan, findings, rejected[-1] if rejected else None)
        if refusals.gives_up(reply.text):
            return None if findings.catalogue else outcomes.declined(run, plan, findings)
        draft = await _reviewed(run, plan, findings, reply)
        if not draft.problems:
            return outcomes.answered(plan, findings, draft)
        rejected.append(draft)
    return None


async def _reviewed(run: Context, plan: Plan, findings: Findings, reply: ModelReply) -> Draft:
    text = refusals.without_giving_up(reply.text)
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
