"""The passages that keywords and vectors put forward for a question, with what each says of them."""

import asyncio
import functools
import itertools
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from chat.corpus.index.fields import Space
from chat.corpus.models import PAGE_COLUMNS
from chat.corpus.queries import Hit, PageRef, SearchRequest
from chat.corpus.search import keywords
from chat.corpus.search.concepts import Concept, concepts
from chat.corpus.search.keywords import Floats, Lookup, StoredSet, Terms
from chat.providers import embedding
from chat.providers.errors import ProviderError
from chat.runtime import db
from chat.text.scripts import ENGLISH, detect

BY_KEYWORD, BY_VECTOR = 16, 20
EXPANSION_WEIGHT = 0.9
"""A model's rewording counts for a little less than the visitor's own words."""


@dataclass(slots=True)
class Candidate:
    page_id: int
    position: int
    translation_key: str
    headings: list[str]
    anchor: str
    text: str
    hash: str
    page: PageRef
    has_translation: bool = False
    """The page is not in the visitor's language, and another version of it is."""
    keyword: float = 0.0
    """About 1 where it has every word of the question."""
    vector: float | None = None
    """The cosine, if the question and the passage both have a vector."""
    rerank: float | None = None
    score: float = 0.0

    def hit(self) -> Hit:
        scores = {"keyword": self.keyword, "vector": self.vector, "rerank": self.rerank}
        given = {name: round(value, 4) for name, value in scores.items() if value is not None}
        return Hit(
            self.page, tuple(self.headings), self.anchor, self.text, self.hash, round(self.score, 4), given
        )


@dataclass(frozen=True, slots=True)
class Pool:
    candidates: list[Candidate]
    model: str
    """Whose cosines they have."""
    sizes: dict[Space, int]
    absent: dict[Space, float]
    """The share of the question's words that the pages of each language never use."""
    failures: tuple[str, ...]


async def retrieve(request: SearchRequest, languages: Collection[str] = ()) -> Pool:
    texts = [request.question, *filter(None, (*request.rewordings, request.hypothetical))]
    lookup, spelt = await _look_up(
        texts, set(map(Space.of, languages or (ENGLISH, detect(request.question))))
    )
    stored, embedder = serving(lookup)
    vector, failures = None, []
    if not stored and (reason := embedding.mismatch(lookup.embedders)):
        failures.append(f"embedding: {reason}")
    try:
        vector = await _blend(texts, embedder, stored)
    except ProviderError as error:
        failures.append(f"embedding: {error}")
    covered = [
        (lookup.terms[space].passages, _coverage(lookup.terms[space], spelt[space])) for space in spelt
    ]
    best = [passage for passages, scores in covered for passage in passages[_top(scores)].tolist()]
    found = await _fetch(best, stored, vector, request.language)
    for passages, scores in covered:
        places = np.flatnonzero(np.isin(passages, np.fromiter(found, np.intp), kind="table"))
        for passage, score in zip(passages[places].tolist(), scores[places].tolist(), strict=True):
            found[passage].keyword = score
    absent = {space: min(map(lookup.terms[space].absent, spelt[space])) for space in spelt}
    return Pool(list(found.values()), embedder.name, lookup.sizes, absent, tuple(failures))


async def _look_up(texts: list[str], likely: set[Space]) -> tuple[Lookup, dict[Space, list[list[Concept]]]]:
    """Each text's concepts in each of the site's languages, and their postings."""
    spelt = {s: [await concepts(text, chinese=s is Space.CHINESE) for text in texts] for s in likely}
    lookup = await keywords.look_up({space: itertools.chain(*lists) for space, lists in spelt.items()})
    if lookup.sizes.keys() - likely:
        return await _look_up(texts, set(lookup.sizes))
    return lookup, {space: spelt[space] for space in sorted(lookup.sizes)}


def _coverage(terms: Terms, spelt: list[list[Concept]]) -> Floats:
    asked, *expansions = map(terms.coverage, spelt)
    return functools.reduce(np.maximum, (EXPANSION_WEIGHT * scores for scores in expansions), asked)


def _top(scores: Floats) -> np.ndarray:
    """The places of the best scores. Of equals, the earliest passage wins, whatever is added later."""
    least = np.partition(scores, -BY_KEYWORD)[-BY_KEYWORD] if len(scores) > BY_KEYWORD else 0
    places = np.flatnonzero((scores >= least) & (scores > 0))
    return places[np.argsort(-scores[places], kind="stable")[:BY_KEYWORD]]


def serving(lookup: Lookup) -> tuple[StoredSet | None, embedding.Embedder]:
    """After a change of model, a local one goes on serving until the new vectors are complete."""
    sets, configured = lookup.vector_sets, embedding.configured()
    if sets and sets[0].model != configured.name and sets[0].local:
        return sets[0], embedding.Embedder(sets[0].model)
    usable = (stored for stored in sets if stored.local or configured.server)
    return next((stored for stored in usable if stored.model == configured.name), None), configured


async def _blend(texts: list[str], embedder: embedding.Embedder, stored: StoredSet | None) -> Floats | None:
    """The question's vector, drawn halfway towards its expansions'."""
    if stored is None:
        return None
    if len(texts) == 1:
        vector = await embedding.embed_question(texts[0], embedder)
    else:
        asked, *others = await asyncio.gather(*(embedding.embed_question(text, embedder) for text in texts))
        vector = embedding.unit(asked + np.mean(others, axis=0))
    embedder.check_dimensions(len(vector), stored.dimensions)
    return vector


async def _fetch(
    ids: list[int], stored: StoredSet | None, vector: Floats | None, language: str
) -> dict[int, Candidate]:
    """These passages, and the vector's nearest."""
    sent = None if vector is None else db.to_json(vector.tolist())
    rows = await db.fetch(
        _statement(stored if sent else None),
        {"ids": str(set(ids) or "{}"), "vector": sent, "language": language},
    )
    return {
        pk: Candidate(
            page_id, position, key, headings, anchor, text, digest, PageRef(*page), twin, vector=cosine
        )
        for pk, cosine, twin, page_id, position, key, headings, anchor, text, digest, *page in rows
    }


@functools.lru_cache(maxsize=8)
def _statement(stored: StoredSet | None) -> str:
    wanted, cosine = "%(ids)s::bigint[]", "NULL::float"
    if stored:
        # The set and the cast are spelt out, as Postgres would otherwise not use the set's partial index.
        distance = f"embedding::halfvec({stored.dimensions}) <#> (SELECT %(vector)s::text::halfvec)"
        vectors = f"FROM vectors WHERE vector_set_id = {stored.id}"
        wanted += f" || ARRAY(SELECT passage_id {vectors} ORDER BY {distance} LIMIT {BY_VECTOR})"
        cosine = f"(SELECT -({distance}) {vectors} AND passage_id = p.id)"
    return f"""
        SELECT p.id, {cosine},
               g.language <> %(language)s AND (
                   SELECT bool_or(language = %(language)s)
                   FROM pages WHERE translation_key = g.translation_key
               ),
               p.page_id, p.position, g.translation_key, p.headings, p.anchor, p.text, p.hash, {PAGE_COLUMNS}
        FROM passages p JOIN pages g ON g.id = p.page_id WHERE p.id = ANY({wanted})
    """
