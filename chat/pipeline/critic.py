"""Critic: a model's judgement of a draft against its evidence."""

import re
from dataclasses import replace

from chat.pipeline import citations, prompting, writer
from chat.pipeline.engine import Context
from chat.pipeline.replies import read_json, schema_of
from chat.pipeline.research import Findings
from chat.pipeline.run import Critique

THRESHOLDS = {"confidence": 0.6, "answer_relevance": 0.75, "intent_alignment": 0.75}
MAX_NOTES, MAX_NOTE_LENGTH = 5, 300

SCHEMA = schema_of(Critique)
_NOTHING = re.compile(
    r"(?:there (?:are|is) )?(?:none|nothing|nil|null|empty|false|n/?a|not applicable"
    r"|no(?: (?:\w+ )?(?:claims?|gaps?|issues?|statements?))?"
    r"|all (?:the )?claims are (?:\w+ )?(?:supported|grounded))"
    r"(?: (?:were |are )?(?:found|detected|identified|noted|present|made))?(?: (?:in|by) the \w+)?"
    r"|[暫暂]?[無无]|[沒没]有|不[適适]用|",
    re.IGNORECASE,
)
"""What a model writes in a list that it means to leave empty."""


async def judge(run: Context, findings: Findings, draft: str) -> Critique | None:
    """The Critic reads all that the Writer read, or it would reject what the Writer was rightly told."""
    cited = citations.cited(draft)
    if findings.catalogue:  # The draft only introduces the list, and would seem no answer without it.
        draft += "\n\n(The number of pages that match follows, with a list of those in the evidence.)"
    prompt = writer.material(run, findings, prompting.sections(draft=draft), keeping=cited)
    reply = await run.ask("critic", prompting.instructions("critic"), prompt, SCHEMA)
    return read(reply.text)


def read(text: str) -> Critique | None:
    """None if the text holds no whole critique with its scores in range."""
    critique = read_json(text, Critique)
    if critique is None or not all(0 <= getattr(critique, score) <= 1 for score in THRESHOLDS):
        return None
    return replace(critique, ungrounded_claims=_tidy(critique.ungrounded_claims), gaps=_tidy(critique.gaps))


def _tidy(notes: tuple[str, ...]) -> tuple[str, ...]:
    said = (note.strip() for note in notes if not _NOTHING.fullmatch(note.strip(" \n.。-–—()[]<>")))
    return tuple(note[:MAX_NOTE_LENGTH] for note in said)[:MAX_NOTES]


def is_blank(critique: Critique | None) -> bool:
    """Whether it is unreadable or all zeros, which is what a model gives that cannot judge."""
    return critique is None or not any(getattr(critique, score) for score in THRESHOLDS)


def objections(critique: Critique | None) -> tuple[str, ...]:
    if critique is None:
        return ("Its critique could not be read, so it was not accepted.",)
    found = [
        f"Its {score.replace('_', ' ')} was judged {getattr(critique, score):g}, below {least:g}."
        for score, least in THRESHOLDS.items()
        if getattr(critique, score) < least
    ]
    if critique.drift_detected:
        found.append("It drifts from the question.")
    found += [f"The evidence does not support: {claim}" for claim in critique.ungrounded_claims]
    if found and critique.gaps:
        found.append(f"The evidence does not cover: {'; '.join(critique.gaps)}")
    return tuple(found)
