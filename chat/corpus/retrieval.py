"""The passages that keywords and vectors put forward for a question, with what each says of them."""

import asyncio
import functools
from dataclasses import dataclass

import numpy as np

from chat.corpus import keywords
from chat.corpus.concepts import concepts
from chat.corpus.fields import Space
from chat.corpus.keywords import Floats, Lookup, StoredSet
from chat.corpus.queries import Hit, PageRef, SearchRequest
from chat.providers import embedding
from chat.providers.errors import ProviderError
from chat.runtime import db

BY_KEYWORD, BY_VECTOR = 16, 20
EXPANSION_WEIGHT = 0.9
"""A model's rewording counts for a little less than the visitor's own words."""

PAGE_COLUMNS = "g.title, g.url, g.slug, g.description, g.language, g.hash"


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
    failures: tuple[str, ...]


# The languages that the site had at the last search: spelling a question for another would be wasted.
_spaces = {Space.ENGLISH}


async def retrieve(request: SearchRequest) -> Pool:
    texts = [text for text in (request.question, *request.rewordings, request.hypothetical) if text]
    lookup, covered = await _by_keyword(texts)
    stored, embedder = _serving(lookup.vector_sets)
    vector, failures = None, []
    try:
        vector = await _blend(texts, embedder, stored)
    except ProviderError as error:
        failures.append(f"embedding: {error}")
    best = [int(passage) for passages, scores in covered.values() for passage in passages[_top(scores)]]
    found = await _fetch(best, stored, vector)
    ids = np.fromiter(found, np.intp, len(found))
    for passages, scores in covered.values():
        if len(passages):
            places = passages.searchsorted(ids).clip(max=len(passages) - 1)
            held = np.where(passages[places] == ids, scores[places], 0).tolist()
            for candidate, score in zip(found.values(), held, strict=True):
                candidate.keyword += score
    return Pool(list(found.values()), embedder.name, tuple(failures))


async def _by_keyword(texts: list[str]) -> tuple[Lookup, dict[Space, tuple[np.ndarray, Floats]]]:
    spelt = {
        space: [await concepts(text, chinese=space is Space.CHINESE) for text in texts]
        for space in sorted(_spaces)
    }
    lookup = await keywords.look_up(
        {space: [c for each in lists for c in each] for space, lists in spelt.items()}
    )
    _spaces.clear()
    _spaces.update(lookup.sizes)
    if lookup.sizes.keys() - spelt.keys():
        return await _by_keyword(texts)
    covered = {}
    for space, (asked, *expansions) in spelt.items():
        terms = lookup.terms[space]
        others = (EXPANSION_WEIGHT * terms.coverage(expansion) for expansion in expansions)
        covered[space] = terms.passages, functools.reduce(np.maximum, others, terms.coverage(asked))
    return lookup, covered


def _top(scores: Floats) -> np.ndarray:
    """The places of the best scores. Of equals, the earliest passage wins, whatever is added later."""
    least = np.partition(scores, -BY_KEYWORD)[-BY_KEYWORD] if len(scores) > BY_KEYWORD else 0
    places = np.flatnonzero((scores >= least) & (scores > 0))
    return places[np.argsort(-scores[places], kind="stable")[:BY_KEYWORD]]


def _serving(sets: list[StoredSet]) -> tuple[StoredSet | None, embedding.Embedder]:
    """After a change of model, a local one goes on serving until the new vectors are complete."""
    configured = embedding.configured()
    if sets and sets[0].model != configured.name and sets[0].local:
        return sets[0], embedding.Embedder(sets[0].model)
    return next((stored for stored in sets if stored.model == configured.name), None), configured


async def _blend(texts: list[str], embedder: embedding.Embedder, stored: StoredSet | None) -> Floats | None:
    """The question's vector, drawn halfway towards its expansions'."""
    if stored is None:
        return None
    if len(texts) == 1:
        vector = await embedding.embed_question(texts[0], embedder)
    else:
        asked, *others = await asyncio.gather(*(embedding.embed_question(text, embedder) for text in texts))
        vector = embedding.unit(asked + np.mean(others, axis=0))
    if len(vector) != stored.dimensions:
        raise ProviderError(
            f"{embedder.name} now gives {len(vector)} dimensions, not {stored.dimensions}."
            " Give a different model a different ASKAI_EMBEDDING_MODEL."
        )
    return vector


async def _fetch(ids: list[int], stored: StoredSet | None, vector: Floats | None) -> dict[int, Candidate]:
    """These passages, and the vector's nearest."""
    params = {"ids": str(set(ids) or "{}"), "vector": None if vector is None else db.to_json(vector.tolist())}
    rows = await db.fetch(_statement(None if vector is None else stored), params)
    return {row[0]: Candidate(*row[2:9], PageRef(*row[9:]), vector=row[1]) for row in rows}  # type: ignore[call-arg,misc]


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
        SELECT p.id, {cosine}, p.page_id, p.position, g.translation_key, p.headings, p.anchor, p.text, p.hash,
               {PAGE_COLUMNS}
        FROM passages p JOIN pages g ON g.id = p.page_id WHERE p.id = ANY({wanted})
    """
