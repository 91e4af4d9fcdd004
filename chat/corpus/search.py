"""Hybrid search."""

from chat.corpus import keywords
from chat.corpus.queries import Hit, PageRef, SearchRequest, SearchResult
from chat.corpus.terms import question_terms
from chat.providers import embedding
from chat.providers.errors import ProviderError
from chat.runtime import db


async def warm_up(*, rerank: bool = False) -> None:
    await embedding.warm_up()


async def search(request: SearchRequest) -> SearchResult:
    terms = question_terms(request.question)
    lookup = await keywords.look_up(terms)
    failures: tuple[str, ...] = ()
    try:
        await embedding.embed_question(request.question)
    except ProviderError as error:
        failures = (f"embedding: {error}",)
    ids, scores = lookup.scores(terms)
    best = {int(ids[i]): float(scores[i]) for i in (-scores).argsort(kind="stable")[:20]}
    rows = await db.fetch(
        "SELECT p.id, headings, anchor, text, p.hash, title, url, slug, description, language, g.hash"
        " FROM passages p JOIN pages g ON g.id = page_id WHERE p.id = ANY(%s) ORDER BY p.id",
        [list(best)],
    )
    hits = [
        Hit(PageRef(*r[5:]), tuple(r[1]), r[2], r[3], r[4], best[r[0]], {"keyword": best[r[0]]}) for r in rows
    ]
    hits.sort(key=lambda hit: -hit.score)
    count = sum(hit.score > 0.6 * hits[0].score for hit in hits[:4])
    return SearchResult(tuple(hits), count, tuple(dict.fromkeys(hit.page for hit in hits)), failures)
