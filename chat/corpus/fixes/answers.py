"""Which fix decides a question, and the evidence that a preferred page gives."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from chat.corpus.fixes import matching, places
from chat.corpus.fixes.places import Place
from chat.corpus.fixes.rules import Answer, Rules
from chat.corpus.models import PAGE_COLUMNS
from chat.corpus.queries import Asked, Hit, PageRef, Ruling, SearchRequest, SearchResult
from chat.corpus.search import hybrid, ranking
from chat.corpus.search.retrieval import Scope
from chat.runtime import db

KEYWORD_WEIGHT = 0.08
"""Beside the cosine. It is less than search gives them, as a fix is for a question whose words misled."""

_PAGES = f"SELECT {PAGE_COLUMNS} FROM pages g WHERE url = ANY(%s)"


async def ruling(rules: Rules, asked: Asked) -> Ruling | None:
    if not (answer := await matching.best(rules.answers, asked)):
        return None
    urls = list(dict.fromkeys(Place.at(url).url for url in answer.urls))
    found = {page.url: page for page in (PageRef(*row) for row in await db.fetch(_PAGES, [urls]))}
    pages = tuple(found[url] for url in urls if url in found and not rules.excludes(url))
    return Ruling(answer.fix, answer.text, pages) if answer.text or pages else None


def closeness(hit: Hit) -> float:
    """On the scale of the default model's cosine. Without one of those, it is search's own score."""
    if "vector" in hit.scores and matching.has_known_scale():
        return hit.scores["vector"] + KEYWORD_WEIGHT * hit.scores["keyword"]
    return ranking.UNRELATED_COSINE + hit.score / ranking.COSINE_WEIGHT


async def among(
    parts: Sequence[places.Part], request: SearchRequest, languages: Collection[str]
) -> SearchResult:
    """These passages alone, the closest first, and none as evidence."""
    if not parts:
        return SearchResult((), 0)
    scope = Scope(only=frozenset(part.id for part in parts))
    found = await hybrid.search(replace(request, rerank=False), languages, scope)
    return SearchResult(tuple(sorted(found.candidates, key=closeness, reverse=True)), 0, (), found.failures)


async def evidence(rules: Rules, answer: Answer, language: str, languages: Collection[str]) -> SearchResult:
    """What is quoted comes first, in page order. The rest of the place follows, for a model to read.

    The fix's own wording picks the passages, so that a rewording gets those that the owner approved.
    """
    parts = await places.shown(Place.at(answer.urls[0]), language, rules)
    found = await among(parts, SearchRequest(answer.asked.question, language), languages)
    room, quoted, rest = places.ROOM, list[Hit](), list[Hit]()
    for hit in found.candidates:
        room -= len(hit.text.encode())
        (rest if quoted and room < 0 else quoted).append(hit)
    order = [part.hash for part in parts]
    quoted = [replace(hit, preferred=True) for hit in sorted(quoted, key=lambda hit: order.index(hit.hash))]
    hits = (*quoted, *rest)
    return replace(found, candidates=hits, evidence_count=len(hits), fixes=(answer.fix,) if hits else ())
