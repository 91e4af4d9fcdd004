"""What a thread is about once a run has ended, which is all that the next run's rules need of it."""

from dataclasses import replace

from chat.pipeline.engine import Context
from chat.pipeline.plans import Intent, Plan
from chat.pipeline.research import Findings
from chat.pipeline.run import Focus, Outcome, RunResult

KEPT_QUESTIONS = 3
MAX_LENGTH = 240


def after(run: Context, plan: Plan, findings: Findings, result: RunResult) -> Focus:
    """Small talk and declines leave the subject as it was."""
    before, urls = run.history.focus, tuple(page.url for page in result.sources)
    at = run.page.url if run.page else ""
    if result.outcome is Outcome.DECLINED:
        return replace(before, listed=tuple(page.url for page in result.related) or before.listed)
    if plan.intent is Intent.REMARK:
        return before
    if findings.catalogue and plan.listing:
        rest = replace(plan.listing, skip=plan.listing.skip + len(urls))
        only = urls if findings.catalogue.total == 1 else ()
        return Focus(
            (rest.topic,) if rest.topic else (), only, listed=urls or before.listed, listing=rest, at=at
        )
    cited = [hit for hit in result.evidence if hit.page.url in urls[:1]]
    passage = (
        (next((hit for hit in cited if hit.url in result.answer), None) or cited[0]).hash if cited else ""
    )
    if plan.intent is Intent.PAGE:
        return Focus((result.sources[0].title,), urls, passage, before.listed, at=at)
    if plan.intent in (Intent.MORE, Intent.SHORTER):
        return replace(before, pages=urls, passage=passage, at=at)
    search = findings.search
    stays = search is not None and (search.lean >= 1 or urls[0] in before.pages)
    asked = (search.question if search else plan.question)[:MAX_LENGTH]
    questions = (asked, *(before.questions if stays else ()))[:KEPT_QUESTIONS]
    return Focus(questions, urls, passage, urls if len(urls) > 1 else before.listed if stays else (), at=at)
