"""Research: the evidence for a plan."""

import asyncio
from dataclasses import dataclass, replace

from chat.corpus.queries import (
    CatalogueRequest,
    CatalogueResult,
    Hit,
    PageRef,
    SearchRequest,
    SearchResult,
)
from chat.pipeline import prompting
from chat.pipeline.engine import Context
from chat.pipeline.followups import FollowUp, Kind
from chat.pipeline.planner import Plan
from chat.pipeline.replies import read_json, schema_of
from chat.providers.errors import ProviderError
from chat.text.terms import question_terms, terms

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

    def for_prompt(self, asked: str) -> dict[str, str]:
        """The visitor's own words are always there, so that a rewrite that lost them can be noticed."""
        understood = "" if self.question == asked else self.question
        return {"evidence": prompting.numbered(self.evidence), "question": asked, "understood_as": understood}


@dataclass(frozen=True, slots=True)
class _Rewordings:
    queries: tuple[str, ...]


_SCHEMA = schema_of(_Rewordings)


async def research(run: Context, plan: Plan) -> Findings:
    if plan.catalogue_topic is not None:
        listing = await run.index.catalogue(CatalogueRequest(plan.catalogue_topic, plan.language))
        if listing.pages:
            evidence = tuple(Hit(page, (), "", page.description, page.hash, 0) for page in listing.pages)
            return Findings(evidence, plan.question, catalogue=listing, failed=_names(listing.failures))
    request, failed = await _expanded(run, plan)
    found = await run.index.search(request)
    question, evidence = plan.question, found.evidence
    if plan.follow_up and plan.follow_up.kind is not Kind.MORE:
        evidence = _on_focus(found, plan.follow_up)
        if not evidence:  # The old subject has nothing on it, so the subject has changed.
            question = plan.follow_up.focus
            found = await run.index.search(replace(request, question=question))
            evidence = found.evidence
        elif plan.follow_up.kind is Kind.ELLIPSIS and _speaks_of(evidence[0].page.title, plan.follow_up):
            question = plan.follow_up.focus  # It has a page of its own, so it is the subject from here on.
    return Findings(evidence, question, found.related, failed=(*failed, *_names(found.failures)))


def _names(failures: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(failure.partition(":")[0] for failure in failures)


def _on_focus(found: SearchResult, follow_up: FollowUp) -> tuple[Hit, ...]:
    """The evidence that speaks of what the follow-up adds, and not of the old subject alone."""
    evidence = tuple(
        hit
        for hit in found.evidence
        if _speaks_of(" ".join((hit.page.title, *hit.headings, hit.text)), follow_up)
    )
    return evidence or (found.evidence if follow_up.kind is Kind.PRONOUN else ())


def _speaks_of(text: str, follow_up: FollowUp) -> bool:
    wanted = set(question_terms(follow_up.focus))
    return 2 * len(wanted.intersection(terms(text))) > len(wanted)


async def _expanded(run: Context, plan: Plan) -> tuple[SearchRequest, list[str]]:
    """The search, with what HyDE and Multi-Query add to it, and the names of those that failed."""
    config = run.config
    request = SearchRequest(plan.question, plan.language, config.reranker_enabled, config.page_index_enabled)
    enabled = {"hyde": config.hyde_enabled, "multi_query": config.multi_query_enabled}
    stages = [stage for stage, on in enabled.items() if on and run.has_model(stage)]
    if not stages:
        return request, []
    texts = dict(zip(stages, await asyncio.gather(*(_expand(run, s, plan) for s in stages)), strict=True))
    request = replace(
        request, hypothetical="".join(texts.get("hyde") or ()), rewordings=texts.get("multi_query") or ()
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
