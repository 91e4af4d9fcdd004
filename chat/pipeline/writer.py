"""Writer: a draft from the evidence."""

from chat.pipeline import prompting
from chat.pipeline.engine import Context
from chat.pipeline.planner import Plan
from chat.pipeline.research import Findings
from chat.pipeline.run import Draft
from chat.providers.messages import ModelReply

NO_ANSWER = "NO_ANSWER"
MAX_REJECTED_LENGTH = 2000


async def write(run: Context, plan: Plan, findings: Findings, rejected: Draft | None) -> ModelReply:
    prompt = prompting.sections(
        conversation=prompting.conversation(run.history),
        **findings.for_prompt(run.question),
        rejected_draft=rejected.text[:MAX_REJECTED_LENGTH] if rejected else "",
        fix_in_your_new_draft="\n".join(rejected.problems) if rejected else "",
    )
    system = prompting.instructions("catalogue" if findings.catalogue else "writer", plan.language)
    return await run.ask("writer", system, prompt)


def gives_up(text: str) -> bool:
    return NO_ANSWER in text.replace("\\_", "_")
