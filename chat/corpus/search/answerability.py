"""Whether the site answers a question at all, as log odds from what the rankers made of the best passages.

The weights are rounded logistic fits to questions asked with and without their page: see docs/answers.md.
"""

import enum
import math
import operator
import re
from collections.abc import Sequence
from typing import NamedTuple

from chat.corpus.index.fields import Space
from chat.corpus.search.retrieval import Candidate, Pool
from chat.providers.embedding import DEFAULT_MODEL
from chat.text import dictionary
from chat.text.scripts import ENGLISH, detect
from chat.text.terms import CJK_RUN, fold

CONSIDERED = 3
TINY_SITE, LARGE_SITE = 40, 1000
"""In passages: the range over which the size of a site was seen to matter."""
USUAL_COSINE, LOGIT_WEIGHT = 0.7, 0.5


class Wanted(enum.Enum):
    ADVICE = enum.auto()
    """The visitor describes a situation in their own words, and any page on its subject helps."""
    ENGLISH_FACT = enum.auto()
    """The visitor names things, and a page that is only on a similar subject is a wrong answer."""
    CHINESE_FACT = enum.auto()
    TRANSLATED_FACT = enum.auto()


class _Signals(NamedTuple):
    """What is known of a search. The same shape holds what each signal is worth."""

    base: float
    keyword: float
    cosine: float = 0
    absent: float = 0
    """The share of the question's words that the site never uses."""
    smallness: float = 0
    """The fewer the passages, the less likely it is that a fair match is chance."""
    chinese: float = 0
    """Chinese questions get higher cosines."""
    specific: float = 0
    """One for naming a person or a place, and one for asking who, which or how many."""
    reranked: float = 1.0
    """Whether the reranker read them. Its logits run low, even for a passage that answers."""


_WITH_COSINE = {
    Wanted.ADVICE: _Signals(4.0, 4, cosine=60, absent=-8.5, smallness=0.7, chinese=-1.7),
    Wanted.ENGLISH_FACT: _Signals(-2.0, 5.5, cosine=29),
    Wanted.CHINESE_FACT: _Signals(-6.6, 17.4, cosine=17, smallness=1.4, specific=-2.3, reranked=0.5),
    Wanted.TRANSLATED_FACT: _Signals(-1.3, 5.2, cosine=37),
}
_KEYWORDS_ALONE = {
    Wanted.ADVICE: _Signals(-1.9, 6.5, absent=-4.5, smallness=0.3),
    Wanted.ENGLISH_FACT: _Signals(-4.8, 10.8),
    Wanted.CHINESE_FACT: _Signals(-7.8, 21.7, smallness=1.35, specific=-1.9, reranked=0.5),
    Wanted.TRANSLATED_FACT: _Signals(-3.0, 7.2),
}

_ASKS_WHICH = re.compile("[谁哪何几]|多[少久长高大远]")
_SEEKS_ADVICE = re.compile(
    r"\b(?:i|my|me|we|our|you|your|(?:how|way) to|difference|tips|advice)\b|^(?:can|does|is|should)\b"
    r"|(?:怎[麼么樣样]|如何)(?![的?？]|$)|我(?![國国])|[嗎吗]|能不能|可不可以|要不要|有[沒没]有|[應应][該该]"
    r"|[該该][用選选]|做法|差[在別别]|好[處处]|[適适]合|合[適适]|建[議议]|推[薦荐]|[為为]什[麼么]要",
    re.IGNORECASE,
)


def odds(ranked: Sequence[Candidate], question: str, pool: Pool) -> float:
    best, space = ranked[:CONSIDERED], Space.of(ranked[0].page.language)
    cosines = [c.vector for c in best if c.vector is not None]
    trusted = pool.model == DEFAULT_MODEL and len(cosines) == len(best)
    weights = (_WITH_COSINE if trusted else _KEYWORDS_ALONE)[wanted(question, space)]
    logits = [c.rerank for c in ranked if c.rerank is not None]
    signals = _Signals(
        base=1,
        keyword=max(c.keyword for c in best),
        cosine=max(cosines, default=0) - USUAL_COSINE,
        absent=pool.absent.get(space, 0),
        smallness=math.log(LARGE_SITE / min(max(pool.sizes.get(space, 0), TINY_SITE), LARGE_SITE)),
        chinese=detect(question) != ENGLISH,
        specific=_specific(question),
        reranked=bool(logits),
    )
    return sum(map(operator.mul, weights, signals)) + LOGIT_WEIGHT * max(logits, default=0)


def _specific(question: str) -> int:
    folded = fold(question)
    words = (word for run in CJK_RUN.findall(folded) for word in dictionary.words(run))
    named = bool(re.search(r"\d年", folded)) or any(map(dictionary.is_name, words))
    return named + bool(_ASKS_WHICH.search(folded))


def seeks_advice(question: str) -> bool:
    return _SEEKS_ADVICE.search(question) is not None


def wanted(question: str, found_in: Space) -> Wanted:
    if seeks_advice(question):
        return Wanted.ADVICE
    asked_in = detect(question)
    if Space.of(asked_in) is not found_in:
        return Wanted.TRANSLATED_FACT
    return Wanted.ENGLISH_FACT if asked_in == ENGLISH else Wanted.CHINESE_FACT
