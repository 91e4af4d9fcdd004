"""Whether the site answers a question at all, as log odds from what the rankers made of the best passages.

The weights are rounded logistic fits to questions asked with and without their page: see docs/search.md.
"""

import enum
import re
from collections.abc import Sequence
from typing import NamedTuple

from chat.corpus.fields import Space
from chat.corpus.language import ENGLISH, detect
from chat.corpus.retrieval import Candidate, Pool
from chat.providers.embedding import DEFAULT_MODEL

CONSIDERED = 3
USUAL_COSINE, NEUTRAL_LOGIT, LOGIT_WEIGHT = 0.7, -2.5, 0.5


class Wanted(enum.Enum):
    ADVICE = enum.auto()
    """The visitor describes a situation in their own words, and any page on its subject helps."""
    ENGLISH_FACT = enum.auto()
    """The visitor names things, and a page that is only on a similar subject is a wrong answer."""
    CHINESE_FACT = enum.auto()
    TRANSLATED_FACT = enum.auto()


class _Weights(NamedTuple):
    base: float
    keyword: float
    absent: float
    cosine: float = 0


_WITH_COSINE = {
    Wanted.ADVICE: _Weights(1.8, 3, -8, 30),
    Wanted.ENGLISH_FACT: _Weights(-2.0, 6.5, -5, 31),
    Wanted.CHINESE_FACT: _Weights(-7.6, 16.5, 0, 7),
    Wanted.TRANSLATED_FACT: _Weights(-1.4, 6, 0, 38),
}
_KEYWORDS_ALONE = {
    Wanted.ADVICE: _Weights(-1.0, 6, -7),
    Wanted.ENGLISH_FACT: _Weights(-4.7, 12.5, -4.5),
    Wanted.CHINESE_FACT: _Weights(-8.5, 19, 0),
    Wanted.TRANSLATED_FACT: _Weights(-3.3, 9, 0),
}

_SEEKS_ADVICE = re.compile(
    r"\b(?:i|my|me|we|our|you|your|(?:how|way) to|difference)\b|^(?:can|does|is|should)\b"
    r"|(?:怎[麼么樣样]|如何)(?![的?？]|$)|我(?![國国])|[嗎吗]|能不能|可不可以|要不要|有[沒没]有|[應应][該该]"
    r"|[該该][用選选]|做法|差[在別别]|好[處处]|[適适]合|合[適适]|建[議议]|推[薦荐]|[為为]什[麼么]要",
    re.IGNORECASE,
)


def odds(ranked: Sequence[Candidate], question: str, pool: Pool) -> float:
    best, space = ranked[:CONSIDERED], Space.of(ranked[0].page.language)
    cosines = [c.vector for c in best if c.vector is not None]
    trusted = pool.model == DEFAULT_MODEL and len(cosines) == len(best)
    weights = (_WITH_COSINE if trusted else _KEYWORDS_ALONE)[wanted(question, space)]
    logit = max((c.rerank for c in ranked if c.rerank is not None), default=NEUTRAL_LOGIT)
    return (
        weights.base
        + weights.keyword * max(c.keyword for c in best)
        + weights.absent * pool.absent.get(space, 0)
        + weights.cosine * (max(cosines, default=0) - USUAL_COSINE)
        + LOGIT_WEIGHT * (logit - NEUTRAL_LOGIT)
    )


def wanted(question: str, found_in: Space) -> Wanted:
    if _SEEKS_ADVICE.search(question):
        return Wanted.ADVICE
    asked_in = detect(question)
    if Space.of(asked_in) is not found_in:
        return Wanted.TRANSLATED_FACT
    return Wanted.ENGLISH_FACT if asked_in == ENGLISH else Wanted.CHINESE_FACT
