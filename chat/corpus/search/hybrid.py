"""Hybrid search: retrieve, rank, rerank where it is close, then decide what is evidence."""

import logging
from collections.abc import Collection
from dataclasses import replace

from chat.corpus.index.fields import Space, embedded_text
from chat.corpus.queries import PageRef, SearchRequest, SearchResult
from chat.corpus.search import answerability, keywords, page_index, ranking
from chat.corpus.search.retrieval import Candidate, retrieve, serving
from chat.providers import embedding, reranking
from chat.providers.errors import ProviderError
from chat.text import dictionary

logger = logging.getLogger(__name__)

MAX_CANDIDATES, MAX_RELATED = 20, 8
EVIDENCE_BYTES, MAX_EVIDENCE = 4000, 6
EVIDENCE_SHARE, RELATED_SHARE = 0.7, 0.5
"""Of the best score. The weak tail misleads the Writer, and shifts with every page that is added."""
RERANK_MARGIN, MAX_RERANKED, RERANK_WEIGHT = 0.3, 5, 0.05
DOUBT = 2.0
"""Log odds of an answer within which the reranker is asked."""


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
    if rerank:
        await reranking.warm_up()


async def search(request: SearchRequest, languages: Collection[str] = ()) -> SearchResult:
    """Knowing the site's `languages` can spare a round trip. It never changes the result."""
    pool = await retrieve(request, languages)
    ranked, failures = ranking.rank(pool, request.question, request.language), pool.failures
    if not ranked:
        return SearchResult((), 0, failures=failures)
    if request.rerank:
        try:
            in_doubt = abs(answerability.odds(ranked, request.question, pool)) < DOUBT
            ranked = await _reranked(ranked, request.question, in_doubt=in_doubt)
        except ProviderError as error:
            failures += (f"reranker: {error}",)
    if answerability.odds(ranked, request.question, pool) < 0:
        return SearchResult(tuple(c.hit() for c in ranked[:MAX_CANDIDATES]), 0, failures=failures)
    evidence = _within_budget(
        [c for c in ranked if c.score >= EVIDENCE_SHARE * ranked[0].score] or ranked[:1]
    )
    if request.page_index and len(evidence) < MAX_EVIDENCE:
        evidence = _within_budget(await _with_surroundings(evidence, ranked))
    used = {(c.page_id, c.position) for c in evidence}
    candidates = [*evidence, *(c for c in ranked if (c.page_id, c.position) not in used)][:MAX_CANDIDATES]
    return SearchResult(tuple(c.hit() for c in candidates), len(evidence), _related(ranked), failures)


async def _reranked(ranked: list[Candidate], question: str, *, in_doubt: bool) -> list[Candidate]:
    """The reranker is slow, so it reads only what could come first or decide against answering."""
    close = [c for c in ranked[:MAX_RERANKED] if c.score >= ranked[0].score - RERANK_MARGIN]
    # It was trained on questions of fact, and orders advice no better than the first ranking does.
    if not in_doubt and (len(close) == 1 or answerability.seeks_advice(question)):
        return ranked
    texts = [embedded_text(c.page.title, c.headings, c.text) for c in close]
    logits = await reranking.rerank(question, texts)
    for candidate, logit in zip(close, logits, strict=True):
        candidate.rerank = logit
    # They trade places but not scores, which keeps them comparable with those that it did not read.
    scores = [c.score for c in close]
    close.sort(key=lambda c: -c.score - RERANK_WEIGHT * (c.rerank or 0))
    return [*(replace(c, score=score) for c, score in zip(close, scores, strict=True)), *ranked[len(close) :]]


async def _with_surroundings(evidence: list[Candidate], ranked: list[Candidate]) -> list[Candidate]:
    known = {(c.page_id, c.position): c for c in ranked}
    near = [known.get((c.page_id, c.position), c) for c in await page_index.around(evidence[0])]
    return [*evidence, *(replace(c, score=evidence[-1].score) for c in near if c not in evidence)]


def _within_budget(evidence: list[Candidate]) -> list[Candidate]:
    size = 0
    for count, candidate in enumerate(evidence):
        size += len(candidate.text.encode())
        if count and (size > EVIDENCE_BYTES or count == MAX_EVIDENCE):
            return evidence[:count]
    return evidence


def _related(ranked: list[Candidate]) -> tuple[PageRef, ...]:
    pages: dict[str, PageRef] = {}
    for candidate in ranked:
        if candidate.score >= RELATED_SHARE * ranked[0].score:
            pages.setdefault(candidate.translation_key, candidate.page)
    return tuple(pages.values())[:MAX_RELATED]
