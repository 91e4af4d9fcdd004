"""Whether the site answers a question at all, as log odds from what the rankers made of the best passages.

The weights are logistic fits to questions asked with and without their page, rounded: see docs/search.md.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from chat.corpus.fields import Space
from chat.corpus.language import ENGLISH, detect
from chat.corpus.retrieval import Candidate
from chat.providers.embedding import DEFAULT_MODEL

CONSIDERED = 3
USUAL_COSINE, NEUTRAL_LOGIT = 0.7, -2.5


@dataclass(frozen=True, slots=True)
class _Scale:
    """Odds are even at `enough` keyword coverage and the usual cosine."""

    enough: float
    enough_alone: float
    """The same where there is no cosine to trust."""
    cosine: float
    rerank: float
    keyword: float = 7.0


# Someone who wants advice describes a situation in their own words, and any page on the subject helps.
ADVICE = _Scale(enough=0.0, enough_alone=0.3, cosine=55, rerank=0.3)
# Someone who wants a fact names things, and a page that is only on a similar subject is a wrong answer.
FACT = _Scale(enough=0.5, enough_alone=0.42, cosine=38, rerank=0.5)
TRANSLATED_FACT = _Scale(enough=0.3, enough_alone=0.35, cosine=38, rerank=0.5)
CHINESE_FACT = _Scale(enough=0.55, enough_alone=0.38, cosine=14, rerank=0.35)

_SEEKS_ADVICE = re.compile(
    r"\b(?:i|my|me|we|our|you|your|how to)\b|^(?:can|does|is|should)\b"
    r"|(?:怎[麼么樣样]|如何)(?![的?？]|$)|我(?![國国])|[嗎吗]|能不能|可不可以|要不要|有[沒没]有|[應应][該该]",
    re.IGNORECASE,
)


def odds(ranked: Sequence[Candidate], question: str, model: str) -> float:
    best = ranked[:CONSIDERED]
    scale = _scale(question, best[0].page.language)
    keyword = max(c.keyword for c in best)
    cosines = [c.vector for c in best if c.vector is not None]
    if model == DEFAULT_MODEL and len(cosines) == len(best):
        total = scale.keyword * (keyword - scale.enough) + scale.cosine * (max(cosines) - USUAL_COSINE)
    else:
        total = scale.keyword * (keyword - scale.enough_alone)
    logits = [c.rerank for c in ranked if c.rerank is not None]
    return total + scale.rerank * (max(logits, default=NEUTRAL_LOGIT) - NEUTRAL_LOGIT)


def _scale(question: str, page_language: str) -> _Scale:
    if _SEEKS_ADVICE.search(question):
        return ADVICE
    asked_in = detect(question)
    if Space.of(asked_in) is not Space.of(page_language):
        return TRANSLATED_FACT
    return FACT if asked_in == ENGLISH else CHINESE_FACT
