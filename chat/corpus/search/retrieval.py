"""The passages that keywords and vectors put forward for a question, with what each says of them."""

import asyncio
import functools
import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from chat.corpus.index import fields
from chat.corpus.index.fields import Space
from chat.corpus.models import PAGE_COLUMNS
from chat.corpus.queries import Hit, PageRef, SearchRequest
from chat.corpus.search import keywords
from chat.corpus.search.concepts import Concept, concepts
from chat.corpus.search.keywords import Floats, Lookup, StoredSet, Terms
from chat.providers import embedding
from chat.providers.errors import ProviderError
from chat.runtime import db
from chat.text import definitions, english
from chat.text.scripts import ENGLISH, detect
from chat.text.terms import spelt_words

BY_KEYWORD, BY_VECTOR = 16, 20
EXPANSION_WEIGHT = 0.9
"""A model's rewording counts for a little less than the visitor's own words."""
DECAY = 0.5
"""What an earlier question counts for beside the one after it."""
CONTEXT_SHARE = 0.25
"""Of the question's vector, at a lean of 1."""
DICTIONARY_DOUBT = 0.6
"""That a site lacks every translation of a word may be the dictionary's fault."""
UNFILLED_SHARE = 0.1
"""Of the candidates. With more than this lacking a vector, others have surely been missed."""
MAX_NEAR = 80
"""The passages of the pages in context that are considered however little they match."""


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
    matched: float = 0.0
    """Its BM25, which is the larger the more and the rarer those words are."""
    context: float = 0.0
    """`keyword` for the earlier questions."""
    is_near: bool = False
    defines: bool = False
    contradicts: bool = False
    """It speaks of the opposite of what was asked."""
    vector: float | None = None
    """The cosine, if the question and the passage both have a vector."""
    rerank: float | None = None
    score: float = 0.0

    @property
    def whole(self) -> str:
        return fields.embedded_text(self.page.title, self.headings, self.text)

    @property
    def lists_links(self) -> bool:
        return fields.lists_links(self.headings, self.text)

    def hit(self) -> Hit:
        scores = {"keyword": self.keyword, "vector": self.vector, "rerank": self.rerank}
        given = {name: round(value, 4) for name, value in scores.items() if value is not None}
        return Hit(
            self.page, tuple(self.headings), self.anchor, self.text, self.hash, round(self.score, 4), given
        )


@dataclass(frozen=True, slots=True)
class Scope:
    """The passages that a search may find, by id."""

    hidden: frozenset[int] = frozenset()
    only: frozenset[int] = frozenset()
    """If there are any, each is a candidate, and no other is."""


WHOLE_SITE = Scope()


@dataclass(frozen=True, slots=True)
class Pool:
    candidates: list[Candidate]
    embedder: embedding.Embedder
    """Whose cosines they have."""
    size: int
    """The site's, in passages."""
    unknown: list[str]
    """The question's words, as it spells them, that the site never uses."""
    unknown_share: float
    failures: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Spelt:
    """A request's concepts, as the pages of one language would spell them."""

    asked: list[Concept]
    expansions: list[list[Concept]]
    earlier: list[list[Concept]]
    definition: list[Concept]

    @classmethod
    async def of(cls, request: SearchRequest, space: Space) -> Self:
        async def each(*texts: str) -> list[list[Concept]]:
            return [await concepts(text, chinese=space is Space.CHINESE) for text in texts]

        definition = [Concept(((definitions.key(request.defines),),))] if request.defines else []
        (asked,) = await each(request.question)
        expansions = await each(*request.rewordings, request.hypothetical, *request.alternatives)
        return cls(asked, list(filter(None, expansions)), await each(*request.earlier), definition)

    def __iter__(self) -> Iterator[Concept]:
        return itertools.chain(self.asked, *self.expansions, *self.earlier, self.definition)


class _Matches:
    """What the keywords say of each passage of one language that has any of them."""

    def __init__(self, space: Space, terms: Terms, spelt: _Spelt) -> None:
        self._space, self.passages = space, terms.passages
        self.matched, whole = terms.match(spelt.asked)
        self.keyword = self.matched / (whole or 1)
        for expansion in spelt.expansions:
            matched, whole = terms.match(expansion)
            self.matched = np.maximum(self.matched, EXPANSION_WEIGHT * matched)
            self.keyword = np.maximum(self.keyword, EXPANSION_WEIGHT * matched / (whole or 1))
        self.context = np.zeros_like(self.keyword)
        for age, earlier in enumerate(spelt.earlier):
            self.context += DECAY**age * terms.coverage(earlier)
        self.defines = terms.coverage(spelt.definition) > 0

    def best(self, lean: float, hidden: Collection[int]) -> list[int]:
        orders = [self.keyword, self.keyword * self.defines, (self.keyword + self.context) * (lean > 0)]
        if hidden:
            shown = np.isin(self.passages, list(hidden), invert=True)
            orders = [scores * shown for scores in orders]
        return [
            passage for scores in orders if scores.any() for passage in self.passages[_top(scores)].tolist()
        ]

    def note(self, found: dict[int, Candidate]) -> None:
        for at in np.flatnonzero(np.isin(self.passages, np.fromiter(found, np.intp), kind="table")).tolist():
            c = found[int(self.passages[at])]
            if Space.of(c.page.language) is self._space:
                c.keyword, c.matched = float(self.keyword[at]), float(self.matched[at])
                c.context, c.defines = float(self.context[at]), bool(self.defines[at])


async def retrieve(
    request: SearchRequest, languages: Collection[str] = (), scope: Scope = WHOLE_SITE
) -> Pool:
    lookup, spelt = await _look_up(
        request, set(map(Space.of, languages or (ENGLISH, detect(request.question))))
    )
    stored, embedder = serving(lookup)
    vector, failures = None, []
    if not stored and (reason := embedding.mismatch(lookup.embedders)):
        failures.append(f"embedding: {reason}")
    try:
        vector = await _blend(request, embedder, stored)
    except ProviderError as error:
        failures.append(f"embedding: {error}")
    matches = [_Matches(space, lookup.terms[space], spelt[space]) for space in spelt]
    ids = scope.only or [at for match in matches for at in match.best(request.lean, scope.hidden)]
    found = await _fetch(ids, stored, vector, request, scope)
    for match in matches:
        match.note(found)
    if not failures and lookup.sizes and _lacks_vectors(found.values(), scope):
        failures.append("embedding: the site's passages are still being embedded")
    wordings = [(lookup.terms[s], each) for s in spelt for each in (spelt[s].asked, *spelt[s].expansions)]
    unknown, share = _unknown(request.question, wordings)
    return Pool(list(found.values()), embedder, sum(lookup.sizes.values()), unknown, share, tuple(failures))


def _lacks_vectors(found: Collection[Candidate], scope: Scope) -> bool:
    """The candidates are a sample of the site. With any vectors at all, the whole site gives some."""
    lacking = sum(candidate.vector is None for candidate in found)
    return lacking > UNFILLED_SHARE * len(found) or (not found and scope == WHOLE_SITE)


def _expansions(request: SearchRequest) -> list[str]:
    return list(filter(None, (*request.rewordings, request.hypothetical, " ".join(request.alternatives))))


async def _look_up(request: SearchRequest, likely: set[Space]) -> tuple[Lookup, dict[Space, _Spelt]]:
    """The request's concepts in each of the site's languages, and their postings."""
    spelt = {space: await _Spelt.of(request, space) for space in likely}
    lookup = await keywords.look_up({space: list(all_of) for space, all_of in spelt.items()})
    if lookup.sizes.keys() - likely:
        return await _look_up(request, set(lookup.sizes))
    return lookup, {space: spelt[space] for space in sorted(lookup.sizes)}


def _unknown(question: str, wordings: list[tuple[Terms, list[Concept]]]) -> tuple[list[str], float]:
    """An everyday word that the site lacks is likely a paraphrase, and a strange one the subject."""
    words, shares = spelt_words(question), []
    unknown = dict(words)
    for terms, asked in wordings:
        lacking = whole = 0.0
        for concept in [concept for concept in asked if concept.is_word] or asked:
            word = words.get(concept.spellings[0][0])
            weight = 0.3 + (english.strangeness(word) if word else english.EVERYDAY)
            whole += weight
            if not terms.has(concept):
                lacking += weight * (DICTIONARY_DOUBT if len(concept.spellings) > 1 else 1)
            elif terms.has(Concept(concept.spellings[:1])):
                unknown.pop(concept.spellings[0][0], None)
        shares.append(lacking / (whole or 1))
    return list(unknown.values()), min(shares, default=1)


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


async def _blend(
    request: SearchRequest, embedder: embedding.Embedder, stored: StoredSet | None
) -> Floats | None:
    """The question's vector, drawn halfway to its expansions' and some way to the last question's."""
    if stored is None:
        return None
    expansions, earlier = _expansions(request), request.earlier[:1]
    if not (expansions or earlier):
        vector = await embedding.embed_question(request.question, embedder)
    else:
        texts = [request.question, *expansions, *earlier]
        shares = [
            1,
            *(1 / len(expansions) for _ in expansions),
            *(CONTEXT_SHARE * min(request.lean, 1) for _ in earlier),
        ]
        vectors = await asyncio.gather(*(embedding.embed_question(text, embedder) for text in texts))
        vector = embedding.unit(np.average(vectors, axis=0, weights=shares))
    embedder.check_dimensions(len(vector), stored.dimensions)
    return vector


async def _fetch(
    ids: Collection[int],
    stored: StoredSet | None,
    vector: Floats | None,
    request: SearchRequest,
    scope: Scope,
) -> dict[int, Candidate]:
    """These passages, the vector's nearest, and those of the pages that the question leans on."""
    sent = None if vector is None else db.to_json(vector.tolist())
    near = list(request.near) if request.lean >= 1 else []
    params = {"ids": str(set(ids) or "{}"), "vector": sent, "language": request.language, "near": near}
    rows = await db.fetch(
        _statement(stored if sent else None, bool(near), bool(scope.hidden)),
        params | {"hidden": str(set(scope.hidden))},
    )
    found = {}
    for pk, cosine, twin, page_id, position, key, headings, anchor, text, digest, *page in rows:
        if pk in scope.hidden or (scope.only and pk not in scope.only):
            continue
        found[pk] = c = Candidate(
            page_id, position, key, headings, anchor, text, digest, PageRef(*page), twin
        )
        c.vector, c.is_near = cosine, c.page.url in request.near
    return found


@functools.lru_cache(maxsize=8)
def _statement(stored: StoredSet | None, with_near: bool, with_hidden: bool) -> str:
    wanted, cosine = "%(ids)s::bigint[]", "NULL::float"
    if with_near:
        of_pages = "passages n JOIN pages ON pages.id = n.page_id WHERE url = ANY(%(near)s)"
        wanted += f" || ARRAY(SELECT n.id FROM {of_pages} ORDER BY position LIMIT {MAX_NEAR})"
    if stored:
        # The set and the cast are spelt out, as Postgres would otherwise not use the set's partial index.
        distance = f"embedding::halfvec({stored.dimensions}) <#> (SELECT %(vector)s::text::halfvec)"
        vectors = f"FROM vectors WHERE vector_set_id = {stored.id}"
        shown = "AND passage_id <> ALL(%(hidden)s::bigint[])" if with_hidden else ""
        wanted += f" || ARRAY(SELECT passage_id {vectors} {shown} ORDER BY {distance} LIMIT {BY_VECTOR})"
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
