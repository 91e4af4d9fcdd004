"""Writer: a draft from the evidence."""

import re

from chat.pipeline import citations, markdown, prompting
from chat.pipeline.engine import Context
from chat.pipeline.plans import Plan
from chat.pipeline.research import Findings
from chat.pipeline.run import Draft
from chat.providers.messages import ModelReply

_NO_ANSWER = re.compile(r"NO\\?_ANSWER")
MAX_REJECTED_LENGTH = 2000


def material(run: Context, findings: Findings) -> dict[str, str]:
    return {
        **prompting.situation(run.profile, run.today, run.page),
        "conversation": prompting.conversation(run.history),
        **findings.for_prompt(run.question),
    }


async def write(run: Context, plan: Plan, findings: Findings, rejected: Draft | None) -> ModelReply:
    prompt = prompting.sections(
        **material(run, findings),
        rejected_draft=rejected.text[:MAX_REJECTED_LENGTH] if rejected else "",
        fix_in_your_new_draft="\n".join(rejected.problems) if rejected else "",
    )
    system = prompting.instructions("catalogue" if findings.catalogue else "writer", plan.language)
    if own := run.config.instructions:
        system += f"\n{prompting.instructions('owner')}\n{prompting.sections(owners_instructions=own)}"
    return await run.ask("writer", system, prompt)


def gives_up(text: str) -> bool:
    return _NO_ANSWER.search(text) is not None and not citations.cited(text)


def without_giving_up(text: str) -> str:
    """A draft may answer one part of a question, and give up on the other."""
    return markdown.rewrite_prose(text, lambda prose: _NO_ANSWER.sub("", prose)).strip()
