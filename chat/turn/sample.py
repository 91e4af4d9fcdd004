"""A whole turn on a made-up site, for `askai doctor`. Its answer is known, so the models can be marked."""

import re
from dataclasses import dataclass, replace

from chat.corpus.queries import (
    CatalogueRequest,
    CatalogueResult,
    Hit,
    PageRef,
    QuoteRequest,
    QuoteResult,
    SearchRequest,
    SearchResult,
)
from chat.pipeline import critic, facade
from chat.pipeline.config import RagConfig
from chat.pipeline.engine import BUILTIN, Context
from chat.pipeline.ports import Recorder
from chat.pipeline.research import Findings
from chat.pipeline.run import Outcome, Run, RunInput
from chat.providers.errors import ProviderError
from chat.turn.live import LiveModels

QUESTION = "How long are backups kept?"
_FACT = re.compile(r"\b(?:45|forty.five)\b", re.IGNORECASE)
RIGHT = "Backups are kept for 45 days [2]."
WRONG = "Backups are kept for 14 days [2]."  # The figure beside the right one, which is how small models err.

_PAGE = PageRef("Looking after your data", "https://docs.example/data/", "data", "", "en", "")
_EVIDENCE = tuple(
    Hit(_PAGE, (heading,), "", text, heading, 1)
    for heading, text in {
        "Logs": "Access logs are kept for 14 days. You can download them from the dashboard until then.",
        "Backups": "A backup is made every night. Each is encrypted and kept for 45 days, and then deleted.",
        "Restoring": "To restore a backup, open Settings and pick its date. It takes about 10 minutes.",
    }.items()
)


class _Site:
    async def search(self, request: SearchRequest) -> SearchResult:
        return SearchResult(_EVIDENCE, len(_EVIDENCE))

    async def catalogue(self, request: CatalogueRequest) -> CatalogueResult:
        return CatalogueResult((), 0)

    async def quote(self, request: QuoteRequest) -> QuoteResult:
        return QuoteResult(())


@dataclass(frozen=True, slots=True)
class Trial:
    answered: bool
    seconds: float
    writers_fault: str
    """Empty if it is fit to write."""
    critics_fault: str | None
    """Empty if it is fit to judge, and None if no model judges."""


async def take(config: RagConfig) -> Trial:
    """On each stage's own model, as the fallback would hide its faults."""
    given = RunInput(QUESTION, replace(config, pipeline_engine=BUILTIN, fallback_model=""))
    run = Run(given, 0)
    result = await facade.execute(run, LiveModels(config), _Site())
    judges = config.critic_enabled and config.model_for("critic")
    return Trial(
        result.outcome is Outcome.ANSWERED,
        run.duration_ms / 1000,
        _writers_fault(run),
        await _critics_fault(given) if judges else None,
    )


def _writers_fault(run: Run) -> str:
    valid = [draft.text for draft in run.drafts if draft.rejected_by != "Validation"]
    if valid:
        return (
            "" if _FACT.search(valid[-1]) else f"it missed the answer, 45 days, and wrote: {valid[-1][:200]}"
        )
    if run.drafts:
        return f"no draft was valid. {' '.join(run.drafts[-1].problems)}"
    return "; ".join(run.failures) or "it declined a question that the evidence answers"


async def _critics_fault(given: RunInput) -> str:
    run = Run(given, 0)
    context = Context(run, Recorder(run, LiveModels(given.config), _Site()), None)
    try:
        right, wrong = [
            await critic.judge(context, Findings(_EVIDENCE, QUESTION), draft) for draft in (RIGHT, WRONG)
        ]
    except ProviderError as error:
        return str(error)
    if objections := critic.objections(right):
        return f"it rejected a right answer. {' '.join(objections)}"
    return "" if critic.objections(wrong) else "it passed a wrong answer"
