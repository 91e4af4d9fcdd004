"""The answer cache. A wrong hit is worse than a miss, so an entry has to pass three tests.

It was made the same way (its key includes the models, prompts and settings); it answers the same question
(`chat.cache.meaning`, and cosine similarity); and the site still gives the same evidence for it (`Basis`).
"""

import functools
import hashlib
import logging
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from importlib.metadata import version
from typing import Any

import msgspec
from django.conf import settings
from django.utils import timezone

from chat.cache import meaning
from chat.corpus.live import LiveIndex
from chat.corpus.queries import CatalogueRequest, CatalogueResult, SearchRequest, SearchResult
from chat.models import CacheEntry, ChatLog
from chat.pipeline import languages, listings
from chat.pipeline.config import RagConfig
from chat.pipeline.prompting import PROMPTS_HASH
from chat.pipeline.run import Outcome, Run
from chat.providers import embedding
from chat.providers.errors import ProviderError
from chat.runtime import db

logger = logging.getLogger(__name__)

REMEMBERED = 1024

_remembered: dict[uuid.UUID, "Entry"] = {}
_RELEASE = version("askai")
_ENTRY = """json_build_object(
    'id', id, 'question', question, 'turn_id', turn_id, 'answer', answer, 'outcome', outcome,
    'confidence', confidence, 'sources', sources, 'gaps', gaps,
    'index_version', index_version, 'created_at', created_at
)"""
EXACT = f"SELECT {_ENTRY} FROM cache_entries WHERE key = %(key)s"
_NEAREST = f"""
    SELECT {_ENTRY}, 1 - (vector <=> %(vector)s::halfvec) AS similarity
    FROM cache_entries
    WHERE signature = %(signature)s AND vector_dims(vector) = vector_dims(%(vector)s::halfvec)
    ORDER BY similarity DESC LIMIT 5
"""
ANY_ALIKE = "SELECT EXISTS (SELECT FROM cache_entries WHERE signature = %(signature)s AND key <> %(key)s)"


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
    index_version: int
    created_at: datetime
    similarity: float = 1.0

    def has_expired(self, config: RagConfig) -> bool:
        return timezone.now() - self.created_at > timedelta(hours=config.cache_ttl_hours)


@dataclass(frozen=True, slots=True)
class Basis:
    """The searches behind an answer, and a hash of what they found."""

    searches: tuple[SearchRequest, ...]
    catalogues: tuple[CatalogueRequest, ...]
    found: str


@dataclass(frozen=True, slots=True)
class Address:
    """Where a question's entry is filed under one configuration."""

    question: str
    key: uuid.UUID
    signature: uuid.UUID


def _hash(*parts: object) -> uuid.UUID:
    return uuid.UUID(bytes=hashlib.sha256(msgspec.json.encode(parts)).digest()[:16])


def normal_form(question: str) -> str:
    """Spacing is evened out, except in text of several lines, where indentation can be the point."""
    question = question.strip()
    return question if "\n" in question else " ".join(question.split())


def address(question: str, config: RagConfig) -> Address:
    return _address(normal_form(question), config, embedding.model_name(), settings.ASKAI_MODEL_BASE_URL)


@functools.lru_cache(maxsize=1024)
def _address(question: str, config: RagConfig, *models: str) -> Address:
    topic = listings.catalogue_topic(languages.without_request(question))
    plan = (languages.answer_language(question), topic is None)  # Rewordings must be planned alike, too.
    recipe = (_RELEASE, PROMPTS_HASH, config.answer_shaping(), models, plan)
    return Address(question, _hash(recipe, question), _hash(recipe, meaning.signature(question)))


def remember(key: uuid.UUID, entry: Entry) -> Entry:
    """Keep a copy in this process. It spares a read, but is served only once Postgres has vouched for it."""
    _remembered.pop(key, None)
    _remembered[key] = entry
    if len(_remembered) > REMEMBERED:
        del _remembered[next(iter(_remembered))]
    return entry


def remembered(key: uuid.UUID) -> Entry | None:
    return _remembered.get(key)


def read(row: dict[str, Any], similarity: float = 1.0) -> Entry:
    return msgspec.convert(row | {"similarity": similarity}, Entry)


async def reworded(asked: Address, config: RagConfig) -> list[Entry]:
    """Entries for the same question in other words, nearest first."""
    vector = await _vector(asked.question)
    if vector is None:
        return []
    rows = await db.fetch(_NEAREST, {"signature": asked.signature, "vector": db.to_json(vector)})
    near = (read(*row) for row in rows if config.semantic_cache_threshold <= row[1])
    return [entry for entry in near if meaning.same_question(asked.question, entry.question)]


async def still_holds(entry: Entry, index_version: int, config: RagConfig) -> bool:
    """Whether the entry may be served. This renews one that an ingest left alone, and evicts a stale one."""
    if not entry.has_expired(config):
        if entry.index_version == index_version:
            return True
        unchanged = await _finds_the_same(entry)
        if unchanged is None:
            return False
        if unchanged:
            await db.fetch(
                "UPDATE cache_entries SET index_version = %s WHERE id = %s", (index_version, entry.id)
            )
            return True
    await db.fetch("DELETE FROM cache_entries WHERE id = %s", (entry.id,))
    return False


async def _finds_the_same(entry: Entry) -> bool | None:
    """Repeat the entry's searches. None if part of one failed, which proves nothing either way."""
    rows = await db.fetch("SELECT basis FROM cache_entries WHERE id = %s", (entry.id,))
    basis = msgspec.convert(rows[0][0], Basis) if rows else None
    if basis is None or not (basis.searches or basis.catalogues):
        return False
    searches = [await LiveIndex().search(request) for request in basis.searches]
    catalogues = [await LiveIndex.catalogue(request) for request in basis.catalogues]
    if any(found.failures for found in searches) or any(found.failures for found in catalogues):
        return None
    return _fingerprint(searches, catalogues) == basis.found


def _fingerprint(searches: Iterable[SearchResult], catalogues: Iterable[CatalogueResult]) -> str:
    evidence = [sorted((hit.page.hash, hit.hash) for hit in found.evidence) for found in searches]
    listed = [(found.total, sorted(page.hash for page in found.pages)) for found in catalogues]
    return _hash(evidence, listed).hex


async def entry_for(asked: Address, log: ChatLog, run: Run) -> CacheEntry | None:
    """An entry for a completed run, unless anything but its question and the site shaped its answer."""
    stumbled = run.failures or any(name.endswith("_failed") for step in run.steps for name in step.details)
    sound = log.outcome in (Outcome.ANSWERED, Outcome.QUOTED) and not stumbled
    if not sound or run.input.history.turns or log.scope == ChatLog.Scope.EVAL:
        return None
    basis = Basis(
        tuple(call.request for call in run.searches),
        tuple(call.request for call in run.catalogues),
        _fingerprint(
            (call.reply for call in run.searches if call.reply),
            (call.reply for call in run.catalogues if call.reply),
        ),
    )
    row = CacheEntry(
        key=asked.key,
        signature=asked.signature,
        question=asked.question,
        vector=await _vector(log.question),
        turn_id=log.id,
        answer=log.answer,
        outcome=log.outcome,
        confidence=log.confidence,
        sources=log.sources,
        gaps=log.gaps,
        basis=basis,
        index_version=run.index_version,
    )
    remember(row.key, read(db.values(row)))
    return row


async def _vector(question: str) -> list[float] | None:
    try:
        return list((await embedding.embed_question(question)).tolist())
    except ProviderError as error:
        logger.warning("With no embedding, the cache matches this question only word for word: %s", error)
        return None
