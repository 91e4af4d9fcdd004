"""One order from keywords and vectors, for one visitor.

Scores are added, not ranks: a passage with every rare word of the question should win outright, and when
no passage has them the vectors should.
"""

import functools
import re

from chat.corpus.index import fields
from chat.corpus.index.fields import Space
from chat.corpus.search.retrieval import BY_VECTOR, Candidate, Pool
from chat.providers.embedding import DEFAULT_MODEL

# The default model gives unrelated texts about this cosine. A whole keyword match is worth 0.22 more.
UNRELATED_COSINE, COSINE_WEIGHT = 0.6, 4.5
UNKNOWN_MODEL_WEIGHT = 0.25
"""What another model's nearest passage gains over its last: nothing is known of its scale."""
TRANSLATED_WEIGHT = 0.6
"""A dictionary's guesses match by chance more often than the visitor's own words do."""
OTHER_LANGUAGE_PENALTY, HAS_TRANSLATION_PENALTY, RELEASE_NOTES_PENALTY = 0.025, 0.15, 0.2
OPENING_BONUS = 0.06
"""A page's opening, or its summary, says what the rest takes for granted."""
TRANSLATION_MARGIN = 0.5
"""How much better a translation must match before it is kept beside the page in the visitor's language."""

_ABOUT_RELEASES = re.compile(
    r"(?<![\d.])\d+\.\d+\.\d+|\b(?:releases?|released|changelog|what's new|(?:which|what|latest) version)\b"
    r"|(?:哪一?[個个]|什[麼么]|最新)版|更新(?:日誌|日志|了什)",
    re.IGNORECASE,
)


def rank(pool: Pool, question: str, language: str) -> list[Candidate]:
    wants_releases = _ABOUT_RELEASES.search(question)
    for candidate, meaning in zip(pool.candidates, _meanings(pool), strict=True):
        page, words = candidate.page, candidate.keyword
        distance = language_distance(page.language, language)
        penalty = OTHER_LANGUAGE_PENALTY * distance + HAS_TRANSLATION_PENALTY * candidate.has_translation
        if fields.is_release_notes(page.title, page.url):
            words /= fields.RELEASE_NOTES_PRIOR if wants_releases else 1
            penalty += 0 if wants_releases else RELEASE_NOTES_PENALTY
        candidate.score = words * (TRANSLATED_WEIGHT if distance == 2 else 1) + meaning - penalty
        candidate.score += OPENING_BONUS * (candidate.position == 0)
    ranked = sorted(pool.candidates, key=lambda c: (-c.score, c.page.url, c.position))
    return _without_translations(ranked, language)


@functools.lru_cache
def language_distance(written: str, wanted: str) -> int:
    """0 for the same, 1 for the other Chinese script, 2 for another language."""
    return 0 if written == wanted else 1 if Space.of(written) is Space.of(wanted) else 2


def _meanings(pool: Pool) -> list[float]:
    """What each cosine adds. A passage that has no vector yet gets what is usual for its keywords."""
    cosines = sorted((c.vector for c in pool.candidates if c.vector is not None), reverse=True)
    if not cosines:
        return [0.0] * len(pool.candidates)
    if pool.model == DEFAULT_MODEL:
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
        if c.page.language == (kept := closest[c.translation_key]).page.language
        or c.score > kept.score + TRANSLATION_MARGIN
    ]
