"""Which pages are about a topic."""

from chat.corpus.queries import CatalogueRequest, CatalogueResult, SearchRequest
from chat.corpus.search import search


async def catalogue(request: CatalogueRequest) -> CatalogueResult:
    found = await search(SearchRequest(request.topic, request.language))
    return CatalogueResult(found.related[:10], len(found.related), found.failures)
