"""Research: the evidence for a plan."""

import asyncio
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from chat.corpus.queries import (
    CatalogueResult,
    Hit,
    PageRef,
    SearchRequest,
    SearchResult,
)
from chat.pipeline import plans, prompting
from chat.pipeline.engine import Context
from chat.pipeline.plans import Plan
from chat.pipeline.replies import read_json, schema_of
from chat.providers.errors import ProviderError
from chat.text import english

RANKERS = ("embedding", "reranker")
"""A search that went without one of these may have missed the answer."""
MAX_REWORDINGS = 3
MAX_EXPANSION_LENGTH = 600


@dataclass(frozen=True, slots=True)
class Findings:
    evidence: tuple[Hit, ...]
    question: str
    """What the evidence was found for."""
    related: tuple[PageRef, ...] = ()
    catalogue: CatalogueResult | None = None
    failed: tuple[str, ...] = ()
    """The parts of the search that failed, by name."""
    search: SearchRequest | None = None
    """The plan's first search, as it was understood."""
    each: tuple[tuple[Hit, ...], ...] = ()
    """The evidence of each search."""
    corrections: dict[str, str] = field(default_factory=dict)
    is_sure: bool = True
    """False if the evidence is only fit for a model to judge, and not to be quoted."""
    resembles: str = ""
    """The kind of remark that the message seems to be, in which case it has no evidence."""

    @property
    def is_weakened(self) -> bool:
        return not set(RANKERS).isdisjoint(self.failed)

    def for_prompt(self, asked: str) -> dict[str, str]:
        """The visitor's own words are always there, so that a rewrite that lost them can be noticed."""
        understood = english.corrected(self.question, self.corrections)
        return {
            "evidence": prompting.numbered(self.evidence),
            "pages_that_match": str(self.catalogue.total) if self.catalogue else "",
            "question": asked,
            "understood_as": "" if understood == asked else understood,
        }


@dataclass(frozen=True, slots=True)
class _Rewordings:
    queries: tuple[str, ...]


_SCHEMA = schema_of(_Rewordings)


async def research(run: Context, plan: Plan, *, expand: bool = True) -> Findings:
    if plan.listing:
        listed = await run.index.catalogue(plan.listing)
        evidence = tuple(Hit(page, (), "", page.description, page.hash, 0) for page in listed.pages)
        if listed.total or plan.listing.since or plan.listing.until:
            return Findings(evidence, plan.question, catalogue=listed, failed=_names(listed.failures))
    first, *others = plan.searches or (plans.search(run, plan.question, plan.language),)
    first, failed = await expanded(run, plan, first) if expand and not first.page else (first, [])
    question, results = plan.question, await asyncio.gather(*map(run.index.search, (first, *others)))
    if results[0].resembles and not run.has_model("planner"):
        return Findings((), question, resembles=results[0].resembles)
    if plan.instead and not results[0].evidence:
        alone = await run.index.search(plan.instead)
        if alone.evidence or not results[0].related:
            question, first, results = plan.instead.question, plan.instead, [alone]
    corrections = {
        slip: word for found in results for slip, word in found.corrections.items() if slip in run.question
    }
    asked, defines = (english.corrected(text, corrections) for text in (first.question, first.defines))
    return Findings(
        _merged(results, first.budget),
        question,
        tuple(dict.fromkeys(page for found in results for page in found.related)),
        failed=(*failed, *(name for found in results for name in _names(found.failures))),
        search=replace(first, question=asked, defines=defines),
        each=tuple(found.evidence for found in results),
        corrections=corrections,
        is_sure=all(found.odds is None or found.odds > 0 for found in results if found.evidence),
    )


def _merged(results: Sequence[SearchResult], budget: int) -> tuple[Hit, ...]:
    """The searches take turns, so that each has its best passages in."""
    turns = itertools.zip_longest(*(found.evidence for found in results))
    hits = list({(hit.page.url, hit.hash): hit for hit in itertools.chain(*turns) if hit}.values())
    sizes = itertools.accumulate(len(hit.text.encode()) for hit in hits)
    return tuple(hits[: max(len(results), sum(size <= budget for size in sizes))])


def _names(failures: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(failure.partition(":")[0] for failure in failures)


async def expanded(run: Context, plan: Plan, request: SearchRequest) -> tuple[SearchRequest, list[str]]:
    """The search, with what HyDE and Multi-Query add to it, and the names of those that failed."""
    config = run.config
    enabled = {"hyde": config.hyde_enabled, "multi_query": config.multi_query_enabled}
    stages = [stage for stage, on in enabled.items() if on and run.has_model(stage)]
    if not stages:
        return request, []
    texts = dict(zip(stages, await asyncio.gather(*(_expand(run, s, plan) for s in stages)), strict=True))
    request = replace(
        request,
        hypothetical="".join(texts.get("hyde") or ()),
        rewordings=texts.get("multi_query") or request.rewordings,
    )
    return request, [stage for stage, text in texts.items() if text is None]


async def _expand(run: Context, stage: str, plan: Plan) -> tuple[str, ...] | None:
    schema = _SCHEMA if stage == "multi_query" else None
    try:
        reply = await run.ask(stage, prompting.instructions(stage), plan.question, schema)
    except ProviderError:
        return None
    parsed = read_json(reply.text, _Rewordings) if schema else _Rewordings((reply.text,))
    if parsed is None:
        return None
    return tuple(text[:MAX_EXPANSION_LENGTH] for text in parsed.queries[:MAX_REWORDINGS] if text.strip())
