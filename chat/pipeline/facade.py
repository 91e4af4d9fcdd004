"""Runs the configured engine, passes its steps on, and lets only an accepted answer out."""

from dataclasses import replace

from chat.pipeline import builtin, critic, languages, outcomes, refusals, validation
from chat.pipeline.engine import BUILTIN, Context, Engine, OnStep, load_engine
from chat.pipeline.plans import Plan
from chat.pipeline.ports import ModelPort, Recorder, SearchPort
from chat.pipeline.reasoning import without_reasoning
from chat.pipeline.research import Findings, research
from chat.pipeline.run import STAGES, Run, RunResult, StepReport
from chat.providers.errors import ProviderError


async def execute(run: Run, models: ModelPort, index: SearchPort, on_step: OnStep | None = None) -> RunResult:
    """Fill in `run`. If this raises or is cancelled, `run` holds what had happened by then."""
    ports = Recorder(run, models, index)
    context = Context(run, ports, on_step)
    engine = run.input.config.pipeline_engine
    try:
        if engine == BUILTIN or run.input.ruling:  # An owner's engine knows nothing of fixes.
            run.result = await builtin.answer(context)
        else:
            run.result = await _from_own_engine(load_engine(engine), context)
            run.steps += _unobserved(run.steps)
        return run.result
    finally:
        run.duration_ms = ports.now_ms()


async def _from_own_engine(engine: Engine, run: Context) -> RunResult:
    """An owner's engine gets no more trust than a model: its text is a draft like any other."""
    plan = Plan(run.question, languages.answer_language(run.question, run.history))
    try:
        proposal = await engine(run)
    except ProviderError:  # The call has recorded it.
        return await outcomes.degraded(run, plan, await research(run, plan))
    findings = Findings(tuple(proposal.evidence), run.question, tuple(proposal.related))
    text = without_reasoning(proposal.text.replace("\0", ""))
    if not (text and findings.evidence) or refusals.gives_up(text):
        return outcomes.declined(run, plan, findings)
    draft = await validation.validate(run, text, findings, plan.language)
    if proposal.critique and not draft.problems:
        objections = critic.objections(proposal.critique)
        draft = replace(draft, problems=objections, rejected_by="Critic" if objections else "")
    run.keep_draft(draft := replace(draft, critique=proposal.critique))
    if draft.problems:
        return await outcomes.degraded(run, plan, findings)
    return outcomes.answered(plan, findings, draft)


def _unobserved(steps: list[StepReport]) -> list[StepReport]:
    """A mark for each stage that the engine never reported. It may have run or not."""
    seen = {step.name for step in steps}
    return [StepReport(stage, 0, 0, "unknown", "unobserved") for stage in STAGES if stage not in seen]
