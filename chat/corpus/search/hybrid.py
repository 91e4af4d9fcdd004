"""Hybrid search: retrieve, rank, rerank where it is close, then decide what is evidence."""

import itertools
import logging
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from chat.corpus.index.fields import Space
from chat.corpus.queries import EVIDENCE_BYTES, PageRef, SearchRequest, SearchResult
from chat.corpus.search import answerability, keywords, page_index, ranking, resemblance, spelling
from chat.corpus.search.retrieval import WHOLE_SITE, Candidate, Pool, Scope, retrieve, serving
from chat.corpus.search.stretches import best_stretch
from chat.providers import embedding, reranking
from chat.providers.errors import ProviderError
from chat.text import dictionary, english

logger = logging.getLogger(__name__)

MAX_CANDIDATES, MAX_RELATED = 20, 8
USUAL_PASSAGE_BYTES = 650
EVIDENCE_MARGIN, RELATED_SHARE = 0.3, 0.5
"""Of the best score. The weak tail misleads the Writer, and shifts with every page that is added."""
RERANK_MARGIN, MAX_RERANKED, RERANK_WEIGHT = 0.45, 6, 0.13
CERTAIN = 2.5
"""Log odds past which the reranker is not asked about a passage that has no rival."""
SURE, POSSIBLE = -0.3, -3.0
"""Log odds above which a passage is quoted, and above which it is offered or shown to a model."""


async def warm_up(*, rerank: bool = False) -> None:
    """Load what searches will need, however long that takes. Raises `ProviderError`."""
    lookup = await keywords.look_up({})
    if Space.CHINESE in lookup.sizes:
        await dictionary.load()
    stored, embedder = serving(lookup)
    if not stored and (reason := embedding.mismatch(lookup.embedders)):
        logger.warning("Searching by keywords alone: %s", reason)
    else:
        await embedding.warm_up(embedder)
        if embedder == resemblance.EMBEDDER:
            await resemblance.fitted()
    if rerank:
        await reranking.warm_up()


async def search(
    request: SearchRequest, languages: Collection[str] = (), scope: Scope = WHOLE_SITE
) -> SearchResult:
    """Knowing the site's `languages` can spare a round trip. It never changes the result."""
    if request.page:
        return await _read(request)
    pool = await retrieve(request, languages, scope)
    if corrected := await spelling.corrections(request.question, pool.unknown):
        question, defines = (
            english.corrected(text, corrected) for text in (request.question, request.defines)
        )
        request = replace(request, question=question, defines=defines)
        pool = await retrieve(request, languages, scope)
    ranked, failures = ranking.rank(pool, request), pool.failures
    if not ranked:
        return SearchResult((), 0, failures=failures)
    if request.rerank:
        try:
            ranked = await _reranked(ranked, request, pool)
        except ProviderError as error:
            failures += (f"reranker: {error}",)
    odds = round(answerability.odds(ranked, request, pool) - SURE, 3)
    is_close = odds + SURE > POSSIBLE or odds + SURE == answerability.NEAR_MISS
    is_close = is_close or (ranked[0].is_near and request.lean > 1)
    if scope.only:  # These were chosen for the question, however little they match it.
        evidence = _within(request.budget, ranked[:MAX_CANDIDATES])
    else:
        evidence = await _evidence(ranked, request) if odds > 0 or (request.doubtful and is_close) else []
    used = {(c.page_id, c.position) for c in evidence}
    others = [c for c in ranked if (c.page_id, c.position) not in used][
        : max(0, MAX_CANDIDATES - len(evidence))
    ]
    hits = tuple(c.hit() for c in (*evidence, *others))
    corrected |= spelling.completions(request.question, ranked[0].whole) if evidence else {}
    found = SearchResult(hits, len(evidence), _related(ranked) if is_close else (), failures, odds, corrected)
    if request.may_be_remark and pool.embedder == resemblance.EMBEDDER and ranked[0].vector is not None:
        with suppress(ProviderError):  # It is then taken for a question, as it is with another embedder.
            return replace(found, resembles=await resemblance.kind_of(request.question, odds))
    return found


async def _read(request: SearchRequest) -> SearchResult:
    passages = _within(request.budget, await page_index.onwards(request.page, request.start))
    return SearchResult(tuple(c.hit() for c in sorted(passages, key=lambda c: c.position)), len(passages))


async def _reranked(ranked: list[Candidate], request: SearchRequest, pool: Pool) -> list[Candidate]:
    """The reranker is slow, so it reads only what could come first or decide against answering."""
    close = [c for c in ranked[:MAX_RERANKED] if c.score >= ranked[0].score - RERANK_MARGIN]
    odds = answerability.odds(ranked, request, pool)
    if odds < POSSIBLE - 1 or (odds > CERTAIN and len(close) == 1):
        return ranked
    question = " ".join((request.question, *request.alternatives[:1]))
    logits = await reranking.rerank(question, [best_stretch(c, question) for c in close])
    for candidate, logit in zip(close, logits, strict=True):
        candidate.rerank = logit
    # Only their differences count, which keeps them comparable with those that it did not read.
    gains = [c.score + RERANK_WEIGHT * (c.rerank or 0) for c in close]
    shift = ranked[0].score - max(gains)
    read = [replace(c, score=gain + shift) for c, gain in zip(close, gains, strict=True)]
    return [*sorted(read, key=lambda c: -c.score), *ranked[len(close) :]]


async def _evidence(ranked: list[Candidate], request: SearchRequest) -> list[Candidate]:
    """The more room there is for it, the further down the ranking it reaches."""
    least = (1 - EVIDENCE_MARGIN * min(request.budget / EVIDENCE_BYTES, 2) ** 0.5) * ranked[0].score
    rest = (c for c in ranked[1:] if c.score >= least and not c.lists_links)
    evidence = [ranked[0], *rest][: request.budget // USUAL_PASSAGE_BYTES or 1]
    return _within(
        request.budget, await _with_surroundings(evidence, ranked) if request.page_index else evidence
    )


async def _with_surroundings(evidence: list[Candidate], ranked: list[Candidate]) -> list[Candidate]:
    known = {(c.page_id, c.position): c for c in ranked}
    near = [known.get((c.page_id, c.position), c) for c in await page_index.around(evidence[0])]
    return [
        *evidence,
        *(
            replace(c, score=evidence[-1].score - EVIDENCE_MARGIN)
            for c in near
            if c not in evidence and not c.lists_links
        ),
    ]


def _within(budget: int, evidence: list[Candidate]) -> list[Candidate]:
    sizes = itertools.accumulate(len(candidate.text.encode()) for candidate in evidence)
    return evidence[: max(1, sum(size <= budget for size in sizes))]


def _related(ranked: list[Candidate]) -> tuple[PageRef, ...]:
    pages: dict[str, PageRef] = {}
    for candidate in ranked:
        if candidate.score >= RELATED_SHARE * ranked[0].score:
            pages.setdefault(candidate.translation_key, candidate.page)
    return tuple(pages.values())[:MAX_RELATED]
