"""The reading side of the keyword index: how much of a question each passage covers, by BM25."""

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
from numpy.typing import NDArray

from chat.corpus.index import postings
from chat.corpus.index.fields import Space
from chat.corpus.search.concepts import Concept
from chat.providers.embedding import Choice
from chat.runtime import db
from chat.text.dictionary import Spelling

Floats = NDArray[np.float32]

SMALLEST_SITE = 200

# One more row holds the state of the index, which is then of the same moment as the postings.
_LOOKUP = """
SELECT -1, convert_to(json_build_array(
    coalesce((SELECT passages FROM index_state), '{}'),
    coalesce((SELECT json_agg(vector_sets ORDER BY id) FROM vector_sets), '[]'),
    coalesce((SELECT embedders FROM index_state), '[]')
)::text, 'UTF8')
UNION ALL SELECT bucket, string_agg(data, '') FROM postings WHERE bucket = ANY(%s::int2[]) GROUP BY bucket
"""
_STATE = -1


@dataclass(frozen=True, slots=True)
class StoredSet:
    id: int
    model: str
    local: bool
    dimensions: int


class Terms:
    """Some terms of one space, and the passages that hold any of them."""

    def __init__(self, found: dict[str, postings.Postings], size: int) -> None:
        self._size = size
        ids = {term: entries["passage"].astype(np.intp) for term, entries in found.items()}
        held = np.bincount(np.concatenate([np.empty(0, np.intp), *ids.values()])) > 0
        places = held.cumsum() - 1
        self.passages = np.flatnonzero(held)
        self._found = {
            term: (places[ids[term]], entries["weight"].astype(np.float32)) for term, entries in found.items()
        }

    def _spelt(self, spelling: Spelling) -> Floats:
        weights = np.zeros((len(spelling), len(self.passages)), np.float32)
        for row, term in zip(weights, spelling, strict=True):
            places, values = self._found[term]
            row[places] = values
        return functools.reduce(np.minimum, weights)

    def _held(self, concept: Concept) -> list[Spelling]:
        return [spelt for spelt in concept.spellings if all(len(self._found[term][0]) for term in spelt)]

    def weights(self, concept: Concept) -> Floats:
        """For each of `passages`, the weight of the concept's best spelling there."""
        return functools.reduce(np.maximum, map(self._spelt, self._held(concept) or concept.spellings[:1]))

    def _having(self, concept: Concept) -> tuple[NDArray[np.intp], Floats]:
        held = self._held(concept)
        if len(held) == 1 and len(held[0]) == 1:  # Most concepts come to one term, whose postings say it all.
            return self._found[held[0][0]]
        weights = self.weights(concept)
        places = np.flatnonzero(weights > 0)
        return places, weights[places]

    def match(self, concepts: Sequence[Concept]) -> tuple[Floats, float]:
        """BM25 for each of `passages`, and what a passage would get that had every concept once."""
        total, whole = np.zeros(len(self.passages), np.float32), 0.0
        for concept in concepts:
            places, weights = self._having(concept)
            worth = concept.weight * rarity(len(places), self._size)
            total[places] += worth * weights
            whole += worth
        return total, whole

    def coverage(self, concepts: Sequence[Concept]) -> Floats:
        total, whole = self.match(concepts)
        return total / (whole or 1)

    def has(self, concept: Concept) -> bool:
        return bool(self._held(concept))


@dataclass(frozen=True, slots=True)
class Lookup:
    """Postings, with the state of the index that they were read from."""

    sizes: dict[Space, int]
    """Passages in each language that the site has."""
    vector_sets: list[StoredSet]
    embedders: list[Choice]
    terms: dict[Space, Terms]


def rarity(holding: float, total: int) -> float:
    """BM25's inverse document frequency. On a site of a few pages, no word has yet shown itself common."""
    return math.log((max(total, holding, SMALLEST_SITE) + 1) / (holding + 0.5))


async def look_up(wanted: dict[Space, Iterable[Concept]]) -> Lookup:
    codes = {
        space: {term: postings.code(term, space) for c in concepts for spelt in c.spellings for term in spelt}
        for space, concepts in wanted.items()
    }
    needed = {code % postings.BUCKETS for of_space in codes.values() for code in of_space.values()}
    buckets = dict(await db.fetch(_LOOKUP, [str(needed or "{}")]))
    counts, vector_sets, embedders = msgspec.json.decode(
        buckets[_STATE], type=tuple[dict[str, int], list[StoredSet], list[Choice]]
    )
    sizes: dict[Space, int] = {}
    for language, count in counts.items():
        sizes[Space.of(language)] = sizes.get(Space.of(language), 0) + count

    def entries(code: int) -> postings.Postings:
        bucket = postings.unpack([buckets.get(code % postings.BUCKETS, b"")])
        return bucket.compress(bucket["term"] == code)

    terms = {
        space: Terms({term: entries(code) for term, code in of_space.items()}, sizes.get(space, 0))
        for space, of_space in codes.items()
    }
    return Lookup(sizes, vector_sets, embedders, terms)
