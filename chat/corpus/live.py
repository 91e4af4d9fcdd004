"""The search port on today's index."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from chat.corpus.models import IndexState
from chat.corpus.queries import SearchRequest, SearchResult
from chat.corpus.quoting import scoring
from chat.corpus.search import catalogue, hybrid
from chat.runtime import db


@dataclass(frozen=True, slots=True)
class LiveIndex:
    version: int = 0
    languages: Collection[str] = ()

    catalogue = staticmethod(catalogue.catalogue)
    quote = staticmethod(scoring.quote)

    @classmethod
    async def now(cls) -> Self:
        state = await db.select(IndexState.objects.all(), "version", "passages")
        return cls(*state[0]) if state else cls()

    async def search(self, request: SearchRequest) -> SearchResult:
        return await hybrid.search(request, self.languages)
