"""One order from keywords and vectors, for one visitor.

Scores are added, not ranks: a passage with every rare word of the question should win outright, and when
no passage has them the vectors should.
"""

import functools
import itertools
import math
import re

from chat.corpus.index import fields
from chat.corpus.index.fields import Space
from chat.corpus.queries import SearchRequest
from chat.corpus.search.retrieval import BY_VECTOR, Candidate, Pool
from chat.providers.embedding import DEFAULT_MODEL
from chat.text import definitions, english, opposites, tables
from chat.text.terms import spelt_words, subject, terms

# The default model gives unrelated texts about this cosine. A whole keyword match is worth 0.2 more.
UNRELATED_COSINE, COSINE_WEIGHT = 0.6, 5.0
UNKNOWN_MODEL_WEIGHT = 0.25
"""What another model's nearest passage gains over its last: nothing is known of its scale."""
TRANSLATED_WEIGHT = 0.8
"""A dictionary's guesses match by chance more often than the visitor's own words do."""
OTHER_LANGUAGE_PENALTY, HAS_TRANSLATION_PENALTY, RELEASE_NOTES_PENALTY = 0.025, 0.15, 0.5
OPENING_BONUS = 0.08
"""A page's opening, or its summary, says what the rest takes for granted."""
LINKS_PENALTY, STUB_PENALTY, DESCRIPTION_PENALTY = 1.0, 0.25, 0.12
NEAR_PULL, CONTEXT_PULL = 0.5, 0.5
"""At a lean of 1: for being on a page in context, and for having every word of the last question."""
STAYING_BONUS = 1.0
"""For having most of a question that names nothing, on the page that the thread is about."""
SHOWN_PENALTY, OPPOSITE_PENALTY, SECTION_BONUS = 0.3, 0.6, 0.4
DEFINITION_BONUS, TITLED_BONUS = 0.5, 0.5
"""For a sentence that defines the name asked for, and for a page or section that is named for it."""
LATE_PENALTY = 0.08
"""A page says what a thing is before it goes into details."""
LABEL_BONUS = 0.25
"""For a table with a row that the question names, and again for a column. Its other rows dilute its match."""
ORDER_BONUS = 0.15
"""For having the question's words in its order, which is all that tells "JSON to CSV" from "CSV to JSON"."""
TRANSLATION_MARGIN = 0.5
"""How much better a translation must match before it is kept beside the page in the visitor's language."""

_STUB = re.compile(r"[^\n.。`|]{0,40}|[^\n]{0,80}[:：]")
_ABOUT_RELEASES = re.compile(
    r"(?<![\d.])\d+\.\d+\.\d+|\b(?:releases?|released|changelog|what's new|(?:which|what|latest) version)\b"
    r"|(?:哪一?[個个]|什[麼么]|最新)版|更新(?:日誌|日志|了什)",
    re.IGNORECASE,
)


def rank(pool: Pool, request: SearchRequest) -> list[Candidate]:
    language, wants_releases = request.language, _ABOUT_RELEASES.search(request.question)
    asked, name = terms(subject(request.question)), terms(request.defines)
    on_subject = max((c.context for c in pool.candidates if c.is_near), default=0)
    may_stay = bool(request.earlier) and request.lean < 1 and not name and _has_no_name(request.question)
    for candidate, meaning in zip(pool.candidates, _meanings(pool), strict=True):
        page, words = candidate.page, candidate.keyword
        distance = language_distance(page.language, language)
        penalty = OTHER_LANGUAGE_PENALTY * distance + HAS_TRANSLATION_PENALTY * candidate.has_translation
        if fields.is_release_notes(page.title, page.url):
            words /= fields.RELEASE_NOTES_PRIOR if wants_releases else 1
            penalty += 0 if wants_releases else RELEASE_NOTES_PENALTY
        candidate.score = words * (TRANSLATED_WEIGHT if distance == 2 else 1) + meaning - penalty
        candidate.score += OPENING_BONUS * (candidate.position == 0) - _emptiness(candidate, asked)
        if request.lean:
            candidate.score += _pull(candidate, request.lean, on_subject)
        candidate.score += STAYING_BONUS * (may_stay and candidate.is_near and candidate.keyword > 0.75)
        candidate.score -= SHOWN_PENALTY * (candidate.hash == request.shown)
        candidate.score += SECTION_BONUS * (candidate.keyword > 0.5 and _is_the_section(asked, candidate))
        if name:
            candidate.score += _explains(candidate, request.defines)
        elif "\n|" in candidate.text:
            labels = tables.naming(candidate.text, set(asked), set(terms(page.title)))
            candidate.score += LABEL_BONUS * labels * min(candidate.keyword, 1)
    ranked = sorted(pool.candidates, key=lambda c: (-c.score, c.page.url, c.position))
    for candidate in ranked[:3]:
        candidate.contradicts = opposites.contradict(asked, _terms_of(candidate.whole))
        candidate.score -= OPPOSITE_PENALTY * candidate.contradicts
        candidate.score += ORDER_BONUS * _in_order(asked, candidate) * (candidate.keyword > 0.5)
    return _without_translations(sorted(ranked, key=lambda c: -c.score), language)


@functools.lru_cache(maxsize=256)
def _terms_of(passage: str) -> frozenset[str]:
    return frozenset(terms(passage))


def _has_no_name(question: str) -> bool:
    return all(map(english.is_word, spelt_words(question).values()))


def _pull(candidate: Candidate, lean: float, on_subject: float) -> float:
    """The whole of a page in context is on the subject, and not only the passage that was last quoted."""
    context = max(candidate.context, 0.8 * on_subject * candidate.is_near)
    return lean * max(lean, 1) * NEAR_PULL * candidate.is_near + min(lean, 1) * CONTEXT_PULL * context


def _emptiness(candidate: Candidate, asked: list[str]) -> float:
    """The penalty for a list of links, unless it was asked for, or for a line that leads nowhere."""
    if candidate.lists_links:
        return 0 if set(terms(candidate.headings[-1])) <= set(asked) else LINKS_PENALTY
    if candidate.page.description and candidate.text.startswith(candidate.page.description):
        return DESCRIPTION_PENALTY  # It says what the page will say, in all the right words.
    return STUB_PENALTY * bool(_STUB.fullmatch(candidate.text))


def _explains(candidate: Candidate, name: str) -> float:
    """What a passage gains or loses as the explanation of a name. This settles whether it `defines` it."""
    named = _named_for(candidate, set(terms(name)))
    told = candidate.defines or definitions.tells_of(name, candidate.text)
    candidate.defines = bool(told) or named >= 0.5
    # To repeat a name, as the steps to install it do, is not to explain it.
    repeated = 0 if told or named > 0.5 else max(candidate.keyword - 1, 0)
    late = LATE_PENALTY * math.log1p(candidate.position)
    return DEFINITION_BONUS * told + TITLED_BONUS * named**2 - repeated - late


def _named_for(candidate: Candidate, name: set[str]) -> float:
    """How much of its heading, or at the top of its title, the name is. A subtitle counts on its own."""
    heading = candidate.headings[-1] if candidate.headings else candidate.page.title
    parts = (set(terms(subject(part))) for part in re.split(r"[:：(（]| [-–—] ", heading))
    return max((len(name) / len(words) for words in parts if name <= words), default=0)


def _is_the_section(asked: list[str], candidate: Candidate) -> bool:
    """Whether its page's title has a part of the question, and its headings the rest: "Ollama", "Install"."""
    rest = set(asked).difference(terms(candidate.page.title))
    return 0 < len(rest) < len(set(asked)) and rest <= set(terms(" ".join(candidate.headings)))


def _in_order(asked: list[str], candidate: Candidate) -> float:
    """The share of the question's pairs of neighbouring terms that its heading and opening have."""
    held = set(itertools.pairwise(terms(" ".join((*candidate.headings[-1:], candidate.text[:200])))))
    return len(held.intersection(itertools.pairwise(asked))) / max(len(asked) - 1, 1)


@functools.lru_cache
def language_distance(written: str, wanted: str) -> int:
    """0 for the same, 1 for the other Chinese script, 2 for another language."""
    return 0 if written == wanted else 1 if Space.of(written) is Space.of(wanted) else 2


def _meanings(pool: Pool) -> list[float]:
    """What each cosine adds. A passage that has no vector yet gets what is usual for its keywords."""
    cosines = sorted((c.vector for c in pool.candidates if c.vector is not None), reverse=True)
    if not cosines:
        return [0.0] * len(pool.candidates)
    if pool.embedder.name == DEFAULT_MODEL:
        zero, least, weight, usual = UNRELATED_COSINE, -1.0, COSINE_WEIGHT, 0.8
    else:
        zero = least = cosines[:BY_VECTOR][-1]
        weight, usual = UNKNOWN_MODEL_WEIGHT / max(cosines[0] - zero, 0.05), UNKNOWN_MODEL_WEIGHT
    return [
        usual * min(c.keyword, 1) if c.vector is None else weight * (max(c.vector, least) - zero)
        for c in pool.candidates
    ]


def _without_translations(ranked: list[Candidate], language: str) -> list[Candidate]:
    """Each page in one language, the visitor's if that was found too."""
    closest: dict[str, Candidate] = {}
    for candidate in sorted(ranked, key=lambda c: language_distance(c.page.language, language)):
        closest.setdefault(candidate.translation_key, candidate)
    return [
        c
        for c in ranked
        if c.is_near
        or c.page.language == (kept := closest[c.translation_key]).page.language
        or c.score > kept.score + TRANSLATION_MARGIN
    ]
