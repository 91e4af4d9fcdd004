"""One order from keywords and vectors, for one visitor.

Scores are added, not ranks: a passage with every rare word of the question should win outright, and when
no passage has them the vectors should.
"""

import re

from chat.corpus import fields
from chat.corpus.fields import Space
from chat.corpus.retrieval import Candidate, Pool
from chat.providers.embedding import DEFAULT_MODEL

# The default model's cosines: unrelated texts get about the first, and each 0.25 is worth a whole keyword match.
UNRELATED_COSINE, COSINE_WEIGHT = 0.6, 4.0
UNKNOWN_MODEL_WEIGHT = 0.25
"""What another model's nearest passage gains over its twentieth: nothing is known of its scale."""
TRANSLATED_WEIGHT = 0.8
OTHER_LANGUAGE_PENALTY, RELEASE_NOTES_PENALTY = 0.05, 0.2
TRANSLATION_MARGIN = 0.5
"""How much better a translation must match before it is kept beside the page in the visitor's language."""

_ABOUT_RELEASES = re.compile(
    r"(?<![\d.])\d+\.\d+\.\d+|\b(?:releases?|released|changelog|what's new|(?:which|what|latest) version)\b"
    r"|(?:哪一?[個个]|什[麼么]|最新)版|更新(?:日誌|日志|了什)",
    re.IGNORECASE,
)


def rank(pool: Pool, question: str, language: str) -> list[Candidate]:
    meanings = _meanings(pool)
    wants_releases = _ABOUT_RELEASES.search(question)
    for candidate, meaning in zip(pool.candidates, meanings, strict=True):
        page = candidate.page
        if fields.is_release_notes(page.title, page.url):
            if wants_releases:
                candidate.keyword /= fields.RELEASE_NOTES_PRIOR
            else:
                meaning -= RELEASE_NOTES_PENALTY
        distance = language_distance(page.language, language)
        words = candidate.keyword * (TRANSLATED_WEIGHT if distance == 2 else 1)
        candidate.score = words + meaning - OTHER_LANGUAGE_PENALTY * distance / 2
    return _without_translations(best_first(pool.candidates), language)


def best_first(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda c: (-c.score, c.page.url, c.position))


def language_distance(written: str, wanted: str) -> int:
    """0 for the same, 1 for the other Chinese script, 2 for another language."""
    return 0 if written == wanted else 1 if Space.of(written) is Space.of(wanted) else 2


def _meanings(pool: Pool) -> list[float]:
    """What each cosine adds. A passage that has no vector yet gets what is usual for its keywords."""
    cosines = sorted((c.vector for c in pool.candidates if c.vector is not None), reverse=True)
    if not cosines:
        return [0.0] * len(pool.candidates)
    if pool.model == DEFAULT_MODEL:
        floor, weight, usual = UNRELATED_COSINE, COSINE_WEIGHT, 0.8
    else:
        floor = cosines[:20][-1]
        weight, usual = UNKNOWN_MODEL_WEIGHT / max(cosines[0] - floor, 0.05), UNKNOWN_MODEL_WEIGHT
    return [
        usual * min(c.keyword, 1) if c.vector is None else weight * max(c.vector - floor, 0)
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
