"""The search port on today's index, with the owner's fixes."""

import functools
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Self

import msgspec

from chat.corpus.fixes import answers, exclusions, pulls, synonyms
from chat.corpus.fixes.rules import Rules
from chat.corpus.models import IndexState
from chat.corpus.queries import (
    Asked,
    CatalogueRequest,
    CatalogueResult,
    QuoteRequest,
    QuoteResult,
    Ruling,
    SearchRequest,
    SearchResult,
)
from chat.corpus.quoting import scoring
from chat.corpus.search import hybrid
from chat.runtime import db


@functools.cache
def _state() -> tuple[str, db.Params]:
    return db.statement(IndexState.objects.all(), "version", "passages", "fixes")


@dataclass(frozen=True, slots=True)
class LiveIndex:
    version: int = 0
    languages: Collection[str] = ()
    fixes: Rules = field(default_factory=Rules)

    @classmethod
    async def now(cls) -> Self:
        state = await db.fetch(*_state())
        for version, languages, fixes in state:
            return cls(version, languages, msgspec.convert(fixes, Rules))
        return cls()

    async def ruling(self, asked: Asked) -> Ruling | None:
        return await answers.ruling(self.fixes, asked)

    async def search(self, request: SearchRequest) -> SearchResult:
        if request.fix:
            answer = next((each for each in self.fixes.answers if each.fix == request.fix), None)
            if answer is None:  # It has been undone since this request was recorded.
                return SearchResult((), 0)
            return await answers.evidence(self.fixes, answer, request.language, self.languages)
        found = await self._in_the_sites_words(request)
        return (
            await pulls.applied(self.fixes, request, found, self.languages) if self.fixes.answers else found
        )

    async def _in_the_sites_words(self, request: SearchRequest) -> SearchResult:
        if not (self.fixes.synonyms or self.fixes.exclusions):
            return await hybrid.search(request, self.languages)
        question, used = self._reworded(request.question)
        request = replace(
            request,
            question=question,
            # A page that does use the visitor's word is still found.
            rewordings=(*request.rewordings, request.question) if used else request.rewordings,
            defines=self._reworded(request.defines)[0],
            earlier=tuple(self._reworded(text)[0] for text in request.earlier),
        )
        found = await exclusions.search(self.fixes.exclusions, request, self.languages)
        return replace(found, fixes=(*used, *found.fixes))

    async def catalogue(self, request: CatalogueRequest) -> CatalogueResult:
        topic, used = self._reworded(request.topic)
        found = await exclusions.catalogue(self.fixes.exclusions, replace(request, topic=topic))
        return replace(found, fixes=(*used, *found.fixes))

    async def quote(self, request: QuoteRequest) -> QuoteResult:
        question, defines = (self._reworded(text)[0] for text in (request.question, request.defines))
        return await scoring.quote(replace(request, question=question, defines=defines))

    def _reworded(self, text: str) -> tuple[str, tuple[int, ...]]:
        return synonyms.applied(self.fixes.synonyms, text)
