"""Where an answer is filed, and what is stored with it so that it can be checked later."""

import functools
import hashlib
import logging
import re
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version

import msgspec
from django.conf import settings

from chat.cache import meaning
from chat.corpus.queries import Asked, CatalogueRequest, CatalogueResult, Profile, SearchRequest, SearchResult
from chat.models import CacheEntry, ChatLog
from chat.pipeline import fixed, languages
from chat.pipeline.config import RagConfig
from chat.pipeline.prompting import PROMPTS_HASH
from chat.pipeline.run import Outcome, Run
from chat.pipeline.signals import followups, listings
from chat.providers import embedding
from chat.providers.errors import ProviderError

logger = logging.getLogger(__name__)

_RELEASE = version("askai")


@dataclass(frozen=True, slots=True)
class Basis:
    """The searches behind an answer, and a hash of what they found."""

    searches: tuple[SearchRequest, ...]
    catalogues: tuple[CatalogueRequest, ...]
    found: str
    asked: Asked | None = None
    fix: int = 0
    """The fix that decided that question, if any did."""


@dataclass(frozen=True, slots=True)
class Address:
    """Where a question's entry is filed under one configuration, for one page of one site."""

    question: str
    key: uuid.UUID
    signature: uuid.UUID


def _hash(*parts: object) -> uuid.UUID:
    return uuid.UUID(bytes=hashlib.sha256(msgspec.json.encode(parts)).digest()[:16])


def normal_form(question: str) -> str:
    """Spacing is evened out, except in text of several lines or with quotes, where it can be the point."""
    question = question.strip()
    return question if re.search("[\n`\"'“「]", question) else " ".join(question.split())


def address(question: str, config: RagConfig, site: Profile, page_url: str = "") -> Address:
    """The site's topics and its count of pages are left out: they move with every new post."""
    models = embedding.model_name(), settings.ASKAI_MODEL_BASE_URL
    return _address(
        normal_form(question), config, models, page_url, site.name, site.description, site.authors
    )


@functools.lru_cache(maxsize=1024)
def _address(question: str, config: RagConfig, *context: object) -> Address:
    # Rewordings must be planned alike, too.
    asked = languages.without_request(question)
    plan = (
        languages.answer_language(question),
        bool(listings.recognise(asked, "", listings.ANY_DAY)),
        bool(followups.recognise(asked)),
    )
    recipe = (_RELEASE, PROMPTS_HASH, config.answer_shaping(), context, plan)
    signature = _hash(recipe, meaning.signature(question))
    return Address(question, _hash(signature, question), signature)


def fingerprint(searches: Iterable[SearchResult], catalogues: Iterable[CatalogueResult]) -> str:
    # A passage that a fix prefers is quoted whole, so it makes another answer than the same one unmarked.
    evidence = [sorted((h.page.hash, h.hash, h.preferred) for h in found.evidence) for found in searches]
    listed = [(found.total, found.series, [page.hash for page in found.pages]) for found in catalogues]
    return _hash(evidence, listed).hex


async def entry_for(asked: Address, log: ChatLog, run: Run) -> CacheEntry | None:
    """An entry for a completed run, unless anything but its question and the site shaped its answer."""
    stumbled = run.failures or any(name.endswith("_failed") for step in run.steps for name in step.details)
    sound = log.outcome in (Outcome.ANSWERED, Outcome.QUOTED) and not stumbled
    # "This month" will mean another, and what the profile says has no search by which to check it.
    dated = any(call.request.since or call.request.until for call in run.catalogues)
    if not sound or dated or not (run.searches or run.catalogues):
        return None
    if run.input.history.turns or log.scope == ChatLog.Scope.EVAL:
        return None
    basis = Basis(
        tuple(call.request for call in run.searches),
        tuple(call.request for call in run.catalogues),
        fingerprint(
            (call.reply for call in run.searches if call.reply),
            (call.reply for call in run.catalogues if call.reply),
        ),
        fixed.asked(run.input),
        run.input.ruling.fix if run.input.ruling else 0,
    )
    return CacheEntry(
        key=asked.key,
        signature=asked.signature,
        question=asked.question,
        vector=await vector_of(log.question),
        turn_id=log.id,
        answer=log.answer,
        outcome=log.outcome,
        confidence=log.confidence,
        sources=log.sources,
        gaps=log.gaps,
        focus=log.focus,
        basis=basis,
        index_version=run.index_version,
    )


async def vector_of(question: str) -> list[float] | None:
    try:
        return list((await embedding.embed_question(question)).tolist())
    except ProviderError as error:
        logger.warning("With no embedding, the cache matches this question only word for word: %s", error)
        return None
