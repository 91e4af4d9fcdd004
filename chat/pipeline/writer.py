"""Writer: a draft from the evidence."""

from collections.abc import Callable, Collection

from chat.pipeline import echoes, prompting, sizing
from chat.pipeline.engine import Context
from chat.pipeline.plans import Plan
from chat.pipeline.research import Findings
from chat.pipeline.run import Draft
from chat.providers.messages import ModelReply

MAX_REJECTED_LENGTH = 2000


def material(
    run: Context, findings: Findings, ending: str, keeping: Collection[int] = ()
) -> Callable[[int], str]:
    """A prompt for any room. The thread has its share, and the evidence what is left."""

    def prompt(room: int) -> str:
        parts = {
            **prompting.situation(run.profile, run.today, run.page),
            "conversation": prompting.conversation(run.history, int(room * sizing.THREAD_SHARE)),
            **findings.for_prompt(run.question),
        }
        whole = f"{prompting.sections(**parts)}\n\n{ending}"
        if (over := prompting.size(whole) - room) <= 0:
            return whole
        parts["evidence"] = prompting.numbered(
            findings.evidence, prompting.size(parts["evidence"]) - over, keeping
        )
        return f"{prompting.sections(**parts)}\n\n{ending}"

    return prompt


async def write(run: Context, plan: Plan, findings: Findings, rejected: Draft | None) -> ModelReply:
    task = "catalogue" if findings.catalogue else "writer"
    system = prompting.instructions(task, plan.language)
    if own := run.config.instructions:
        system += f"\n{prompting.instructions('owner')}\n{prompting.sections(owners_instructions=own)}"
    # A small model carries on from the end of its prompt, so that is where the task is put once more.
    ending = prompting.instructions(f"{task}_cue", plan.language)
    if rejected:
        shown = "" if echoes.PROBLEM in rejected.problems else rejected.text[:MAX_REJECTED_LENGTH]
        review = prompting.sections(rejected_draft=shown, fix_in_your_new_draft="\n".join(rejected.problems))
        ending = f"{review}\n\n{ending}"
    return await run.ask("writer", system, material(run, findings, ending))
