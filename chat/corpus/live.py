"""The search port on today's index."""

from collections.abc import Collection
from dataclasses import dataclass

from chat.corpus.queries import SearchRequest, SearchResult
from chat.corpus.quoting import scoring
from chat.corpus.search import catalogue, hybrid


@dataclass(frozen=True, slots=True)
class LiveIndex:
    languages: Collection[str] = ()
    """The keys of `IndexState.passages`, from a caller that reads that row anyway."""

    catalogue = staticmethod(catalogue.catalogue)
    quote = staticmethod(scoring.quote)

    async def search(self, request: SearchRequest) -> SearchResult:
        return await hybrid.search(request, self.languages)
