"""Which pages are about a topic, going by what they say of themselves: labels, titles and descriptions."""

import functools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from chat.corpus.index.fields import Mention, Space
from chat.corpus.models import PAGE_COLUMNS
from chat.corpus.queries import CatalogueRequest, CatalogueResult, Order, PageRef, SearchRequest, Series
from chat.corpus.search import keywords
from chat.corpus.search.concepts import LONE_CHARACTER, Concept, concepts
from chat.corpus.search.hybrid import search
from chat.corpus.search.ranking import language_distance
from chat.runtime import db
from chat.text import definitions, english
from chat.text.scripts import ENGLISH, detect
from chat.text.terms import terms

ENOUGH = 3
"""With this many pages labelled or titled for a topic, one that only mentions it is not listed."""

_PAGES = f"""
WITH matched AS (
    SELECT translation_key, max(strength) AS strength
    FROM unnest(%s::bigint[], %s::real[]) AS found (id, strength)
    JOIN passages USING (id) JOIN pages ON pages.id = page_id GROUP BY 1
)
SELECT translation_key, coalesce(strength, 0), series, coalesce(date_part('epoch', published_at), 0),
       tags || categories, {PAGE_COLUMNS}
FROM pages g LEFT JOIN matched USING (translation_key) WHERE strength IS NOT NULL OR %s ORDER BY url
"""


@dataclass(frozen=True, slots=True)
class _Entry:
    strength: float
    series: str
    published: float
    page: PageRef
    labels: Sequence[str] = ()


async def catalogue(request: CatalogueRequest, is_shown: Callable[[str], bool] = bool) -> CatalogueResult:
    matches = await _matches(request.topic) if request.topic else {}
    if request.topic and not matches:
        found = await search(SearchRequest(request.topic, request.language))
        meant = english.corrected(request.topic, found.corrections)
        if meant == request.topic or not (matches := await _matches(meant)):
            pages = [page for page in found.related if any(hit.page == page for hit in found.evidence)]
            entries = [_Entry(-place, "", 0, page) for place, page in enumerate(pages) if is_shown(page.url)]
            return replace(_listing(entries, request), failures=found.failures)
    translations: defaultdict[str, list[_Entry]] = defaultdict(list)
    for key, strength, series, published, labels, *page in await db.fetch(
        _PAGES, [list(matches), list(matches.values()), not request.topic]
    ):
        entry = _Entry(strength, series, published, PageRef(*page), labels)
        if is_shown(entry.page.url):
            translations[key].append(entry)
    return _listing(_in_language(list(translations.values()), request.language), request)


async def _matches(topic: str) -> dict[int, float]:
    """The first passages of the pages that name every word of the topic, and how plainly they do."""
    chinese = detect(topic) != ENGLISH
    written, translated = [_words(await concepts(topic, chinese=spelt)) for spelt in (chinese, not chinese)]
    if not written:
        return {}
    if all(len(concept.spellings) == 1 for concept in translated):
        translated = written
    held = (await keywords.look_up({Space.TOPICS: [*written, *translated]})).terms[Space.TOPICS]
    direct, crossed = (functools.reduce(np.minimum, map(held.weights, c)) for c in (written, translated))
    # Translations are guesses, so only their plainest matches count, and only if the topic as written has
    # none plainer. An English word has many more of them, so there a tie goes to the topic as written.
    plainest = crossed.max(initial=Mention.TITLE)
    trusted = plainest >= direct.max(initial=0) if chinese else plainest > direct.max(initial=0)
    strengths = np.maximum(direct, crossed * (crossed == plainest)) if trusted else direct
    least = Mention.TITLE if np.count_nonzero(strengths >= Mention.TITLE) >= ENOUGH else Mention.DESCRIPTION
    kept = strengths >= least
    return dict(zip(held.passages[kept].tolist(), strengths[kept].tolist(), strict=True))


def _words(found: list[Concept]) -> list[Concept]:
    whole = [concept for concept in found if concept.is_word]
    return whole or [concept for concept in found if concept.weight == LONE_CHARACTER]


def _in_language(translations: list[list[_Entry]], language: str) -> list[_Entry]:
    """One page for each set of translations."""
    for entries in translations:
        entries.sort(key=lambda entry: language_distance(entry.page.language, language))
    # A series has a name in each language, and the translations of its parts say which belong together.
    names = {
        e.series: entries[0].series
        for entries in translations
        for e in entries[1:]
        if entries[0].series and e.series
    }
    return [replace(entry, series=names.get(entry.series, entry.series)) for entry, *_ in translations]


def _listing(entries: list[_Entry], request: CatalogueRequest) -> CatalogueResult:
    if request.since or request.until:
        first, last = str(request.since or date.min), str(request.until or date.max)
        entries = [entry for entry in entries if first <= entry.page.published <= last]
    groups, topic = _grouped(entries, request), definitions.key(request.topic)
    shown = groups[request.skip : request.skip + request.limit]
    return CatalogueResult(
        tuple(parts[0].page for parts in shown),
        len(entries),
        labelled=sum(topic in map(definitions.key, entry.labels) for entry in entries)
        if request.topic
        else 0,
        series={parts[0].page.url: Series(parts[0].series, len(parts)) for parts in shown if len(parts) > 1},
        remaining=max(0, len(groups) - request.skip - len(shown)),
    )


def _grouped(entries: list[_Entry], request: CatalogueRequest) -> list[list[_Entry]]:
    """The entries of the list, in order. Only where no order of time is asked for is a series one entry."""
    if request.order is not Order.BEST or not request.topic:
        sign = 1 if request.order is Order.OLDEST else -1
        return [[e] for e in sorted(entries, key=lambda e: (not e.page.published, sign * e.published))]
    groups: defaultdict[str, list[_Entry]] = defaultdict(list)
    for entry in sorted(
        entries, key=lambda e: (language_distance(e.page.language, request.language), e.published)
    ):
        groups[entry.series or entry.page.url].append(entry)
    if len(groups) == 1:  # The topic is this very series, so its parts are the answer.
        return [[entry] for parts in groups.values() for entry in parts]

    named = set(terms(request.topic))

    def merit(parts: list[_Entry]) -> tuple[float, ...]:
        distance = language_distance(parts[0].page.language, request.language)
        titled = any(named <= set(terms(e.page.title)) for e in parts)
        newest = max(e.published for e in parts)
        return -max(e.strength for e in parts), not titled, distance, -newest, len(parts[0].page.url)

    return sorted(groups.values(), key=merit)
