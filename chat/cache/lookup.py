"""Whether a stored answer may be served. A wrong hit is worse than a miss, so it must pass three tests.

It was made the same way (its address includes the models, prompts and settings); it answers the same question
(`meaning`, and cosine similarity); and the site still gives the same evidence for it (`Basis`).
"""

import operator
import uuid
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

import msgspec
from django.utils import timezone

from chat.cache import entries, meaning
from chat.cache.entries import Address, Basis
from chat.corpus.live import LiveIndex
from chat.models import CacheEntry
from chat.pipeline.config import RagConfig
from chat.runtime import db

# The entry for these very words comes first, and needs no vector.
_CANDIDATES = """
    SELECT id, question, turn_id, answer, outcome, confidence, sources, gaps, focus, index_version,
           created_at, CASE WHEN key <> %(key)s THEN vector::real[] END,
           (SELECT coalesce(max(version), 0) FROM index_state)
    FROM cache_entries WHERE signature = %(signature)s ORDER BY key <> %(key)s, created_at DESC LIMIT 8
"""


@dataclass(frozen=True, slots=True)
class Entry:
    id: uuid.UUID
    question: str
    turn_id: uuid.UUID
    answer: str
    outcome: str
    confidence: float | None
    sources: list[dict[str, str]]
    gaps: list[str]
    focus: dict[str, Any] | None
    index_version: int
    created_at: datetime
    similarity: float = 1.0

    def has_expired(self, config: RagConfig) -> bool:
        return timezone.now() - self.created_at > timedelta(hours=config.cache_ttl_hours)


async def find(asked: Address, config: RagConfig) -> Entry | None:
    """The one place that decides between a hit and a miss."""
    rows = await db.fetch(_CANDIDATES, {"key": asked.key, "signature": asked.signature})
    for *columns, vector, index_version in rows:
        entry = Entry(*columns)
        similarity = await _similarity(asked.question, entry.question, vector)
        if similarity >= config.semantic_cache_threshold and await _still_holds(entry, index_version, config):
            return replace(entry, similarity=similarity, index_version=index_version)
    return None


async def _similarity(asked: str, stored: str, vector: list[float] | None) -> float:
    """The cosine of two wordings of one question. Below any threshold if they are not known to be that."""
    if asked == stored:
        return 1
    own = await entries.vector_of(asked) if vector and meaning.same_question(asked, stored) else None
    return sum(map(operator.mul, own, vector)) if own and vector and len(own) == len(vector) else -1


async def _still_holds(entry: Entry, index_version: int, config: RagConfig) -> bool:
    """This renews an entry that a change to the index left alone, and evicts a stale one."""
    expired = entry.has_expired(config)
    if entry.index_version == index_version and not expired:
        return True
    row = CacheEntry.objects.filter(pk=entry.id)
    unchanged = not expired and await _finds_the_same(await db.select(row, "basis"))
    if unchanged:
        await db.on_thread(lambda: row.update(index_version=index_version))
    elif unchanged is not None:
        await db.on_thread(row.delete)
    return bool(unchanged)


async def _finds_the_same(stored: list[tuple[object]]) -> bool | None:
    """Repeat an entry's searches. None if part of one failed, which proves nothing either way."""
    basis = msgspec.convert(stored[0][0], Basis) if stored else None
    if basis is None or not (basis.searches or basis.catalogues):
        return False
    index = await LiveIndex.now()
    ruling = await index.ruling(basis.asked) if basis.asked else None
    if (ruling.fix if ruling else 0) != basis.fix:
        return False
    searches = [await index.search(request) for request in basis.searches]
    catalogues = [await index.catalogue(request) for request in basis.catalogues]
    if any(found.failures for found in searches) or any(found.failures for found in catalogues):
        return None
    return entries.fingerprint(searches, catalogues) == basis.found
