"""`GET /api/search`: the passages that a question would be answered from, and the next best."""

from typing import Annotated

from ninja import Field, Query, Router, Schema
from ninja.responses import codes_4xx

from chat.corpus.live import LiveIndex
from chat.corpus.queries import SearchRequest
from chat.http.public import PublicRequest, Refusal, public
from chat.pipeline.languages import answer_language
from chat.runtime import db
from chat.turn import saved_settings
from chat.turn.refusals import invalid, unavailable

PER_MINUTE = 60
PUBLIC_RESULTS = 10
MAX_LENGTH = 4000

router = Router(tags=["search"])


class Result(Schema):
    title: str
    url: str
    text: str
    score: float


class Results(Schema):
    results: list[Result]


@router.get("/search", response={200: Results, codes_4xx: Refusal, 503: Refusal})
@public("search", per_minute=PER_MINUTE)
async def search_passages(
    request: PublicRequest, q: Query[Annotated[str, Field(min_length=1, max_length=MAX_LENGTH)]]
) -> Results:
    """Passages, best first. Staff get the pipeline's whole ranking; the public get ten, never reranked."""
    return await find(q, staff=bool(request.asker.staff))


async def find(query: str, *, staff: bool) -> Results:
    question = query.strip()
    if not question or "\0" in question:
        raise invalid("q: it must hold some text, and no NUL character.")
    try:
        config = await saved_settings.current()
        rerank = staff and config.reranker_enabled
        index = await LiveIndex.now()
        found = await index.search(
            SearchRequest(question, answer_language(question), rerank, config.page_index_enabled)
        )
    except db.Unavailable as error:
        raise unavailable("Search is unavailable. Try again shortly.") from error
    hits = found.candidates
    if not staff:  # Every text has nearest neighbours, but a visitor has no use for unrelated ones.
        hits = tuple(hit for hit in hits if found.evidence_count or hit.scores.get("keyword"))[
            :PUBLIC_RESULTS
        ]
    return Results(results=[Result(title=h.page.title, url=h.url, text=h.text, score=h.score) for h in hits])
