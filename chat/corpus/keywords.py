"""The reading side of the keyword index: BM25 over the postings of a question's terms."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
from numpy.typing import NDArray

from chat.corpus import postings
from chat.runtime import db

_LOOKUP = """
SELECT (SELECT passages FROM index_state),
       (SELECT json_agg(vector_sets ORDER BY id) FROM vector_sets),
       (SELECT string_agg(data, '') FROM postings WHERE bucket = ANY(%s::int2[]))
"""


@dataclass(frozen=True, slots=True)
class StoredSet:
    id: int
    model: str
    local: bool
    dimensions: int


@dataclass(frozen=True, slots=True)
class Lookup:
    """Some terms' postings, with the state of the index that they were read from."""

    sizes: dict[str, int]
    """Passages in each language."""
    vector_sets: list[StoredSet]
    found: dict[str, postings.Postings]

    def rarity(self, term: str) -> float:
        total, holding = sum(self.sizes.values()), len(self.found[term])
        return math.log(1 + (total - holding + 0.5) / (holding + 0.5))

    def scores(self, terms: Sequence[str]) -> tuple[NDArray[np.uint32], NDArray[np.float64]]:
        """The passages that hold any of the terms, in order of id, and their BM25 scores."""
        lists = [self.found[term] for term in terms]
        merged = postings.unpack(found.tobytes() for found in lists)
        rarities = np.repeat([self.rarity(term) for term in terms], [len(found) for found in lists])
        passages, places = np.unique(merged["passage"], return_inverse=True)
        return passages, np.bincount(places, merged["weight"] * rarities).astype(np.float64)


async def look_up(terms: Iterable[str]) -> Lookup:
    codes = {term: postings.code(term) for term in terms}
    buckets = {code % postings.BUCKETS for code in codes.values()}
    ((sizes, vector_sets, data),) = await db.fetch(_LOOKUP, [str(buckets or "{}")])
    fetched = postings.unpack([data or b""])
    column = np.ascontiguousarray(fetched["term"])
    found = {term: fetched[column == code] for term, code in codes.items()}
    return Lookup(sizes or {}, msgspec.convert(vector_sets or [], list[StoredSet]), found)
