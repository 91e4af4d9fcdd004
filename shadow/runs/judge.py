"""One model's scores for both answers of a pair. It sees one at a time, and is not told whose it is."""

import asyncio
from dataclasses import dataclass, replace

from chat.pipeline import critic, prompting
from chat.pipeline.engine import Context
from chat.pipeline.markdown import without_citations
from chat.pipeline.ports import ModelPort, Recorder, SearchPort
from chat.pipeline.research import Findings
from chat.pipeline.run import Critique, Run, RunInput, RunResult
from chat.providers.errors import ProviderError
from chat.turn import budget
from observability.replay import rerun


@dataclass(frozen=True, slots=True)
class Judgement:
    model: str = ""
    tokens: int = 0
    error: str = ""
    primary: Critique | None = None
    baseline: Critique | None = None


async def judge(given: RunInput, primary: RunResult, baseline: RunResult) -> Judgement:
    """Scores for both or for neither: one alone compares nothing."""
    model = given.config.model_for("critic") or given.config.model_for("writer")
    if not model:
        return Judgement()
    critiques: list[Critique | None] = []

    async def both(run: Run, models: ModelPort, index: SearchPort) -> None:
        context = Context(run, Recorder(run, models, index), None)
        critiques.extend(await asyncio.gather(_critique(context, primary), _critique(context, baseline)))

    config = replace(given.config, critic_model=model, fallback_model="")  # That would be a second judge.
    again = await rerun.changed(replace(given, config=config), work=both, paid_by=budget.of_visitors)
    tokens, failures = again.ports.live_tokens, "; ".join(dict.fromkeys(again.run.failures))
    if critiques and all(critiques):
        return Judgement(model, tokens, "", *critiques)
    return Judgement(model, tokens, failures or again.error or "Its reply could not be read.")


async def _critique(run: Context, result: RunResult) -> Critique | None:
    # The visitor's own words, since each run may have rewritten a follow-up in its own way.
    earlier = prompting.conversation(run.history)
    question = f"{earlier}\nVisitor, now: {run.question}" if earlier else run.question
    try:
        return await critic.judge(run, Findings(result.evidence, question), without_citations(result.answer))
    except ProviderError:  # The run has recorded it.
        return None
