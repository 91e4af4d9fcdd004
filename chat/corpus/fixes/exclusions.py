"""Searching and listing as if the excluded pages and sections were not there."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from django.db.models import Q

from chat.corpus.fixes.rules import Exclusion
from chat.corpus.models import Passage
from chat.corpus.queries import CatalogueRequest, CatalogueResult, Hit, SearchRequest, SearchResult
from chat.corpus.search import hybrid
from chat.corpus.search.catalogue import catalogue as list_pages
from chat.corpus.search.retrieval import Scope
from chat.runtime import db


async def passages(exclusions: Sequence[Exclusion]) -> frozenset[int]:
    """The ids of the passages that they hide."""
    hidden = Q(pk__in=[])
    for exclusion in exclusions:
        url, _, anchor = exclusion.url.partition("#")
        page = Q(page__url__startswith=url[:-1]) if url.endswith("*") else Q(page__url=url)
        hidden |= page & Q(anchor=anchor) if anchor else page
    rows = await db.select(Passage.objects.filter(hidden), "pk") if exclusions else []
    return frozenset(pk for (pk,) in rows)


def hiding(exclusions: Sequence[Exclusion], found: SearchResult) -> tuple[int, ...]:
    """The fixes that hide something on which this result rests."""
    used = found.evidence or found.candidates[:1]
    places = [*((hit.page.url, hit.anchor) for hit in used), *((page.url, "") for page in found.related)]
    return tuple(each.fix for each in exclusions if any(each.covers(*place) for place in places))


async def search(
    exclusions: Sequence[Exclusion], request: SearchRequest, languages: Collection[str]
) -> SearchResult:
    """Only a search that rests on something hidden is made again, so that every other stays as it was."""

    def is_shown(hit: Hit) -> bool:
        return not any(each.covers(hit.page.url, hit.anchor) for each in exclusions)

    found = await hybrid.search(request, languages)
    if fixes := hiding(exclusions, found):
        scope = Scope(hidden=await passages(exclusions))
        found = replace(await hybrid.search(request, languages, scope), fixes=fixes)
    shown, count = tuple(filter(is_shown, found.candidates)), sum(map(is_shown, found.evidence))
    return replace(found, candidates=shown, evidence_count=count)


async def catalogue(exclusions: Sequence[Exclusion], request: CatalogueRequest) -> CatalogueResult:
    used: dict[int, None] = {}

    def is_shown(url: str) -> bool:
        hidden_by = dict.fromkeys(each.fix for each in exclusions if each.covers(url))
        used.update(hidden_by)
        return not hidden_by

    return replace(await list_pages(request, is_shown), fixes=tuple(used))
