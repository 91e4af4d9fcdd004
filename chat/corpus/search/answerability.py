"""Whether a passage answers a question, as log odds from five signals.

The weights are rounded logistic fits to readers' questions: see docs/benchmarks.md. There is a row for each
set of local models that a search may have had, and none for any kind of wording.
"""

import math
import operator
import re
from collections.abc import Sequence
from typing import NamedTuple

from chat.corpus.queries import SearchRequest
from chat.corpus.search.retrieval import Candidate, Pool
from chat.providers.embedding import DEFAULT_MODEL
from chat.text import english
from chat.text.terms import fold

USUAL_COSINE = 0.75
TINY_SITE, USUAL_SITE = 600, 2000
"""In passages."""
NEAR_MISS = -9.0
"""For a passage on another identifier, or on the opposite: worth offering, and never quoting."""
IN_THE_THREAD, ON_THE_PAGE, NAMED = 0.6, 1.5, 1.5
"""For having the earlier questions' words, for being on the page leant on, and for defining the name."""


class Signals(NamedTuple):
    """What is known of a passage. The same shape holds what each signal is worth."""

    base: float
    matched: float
    """How much the question's words that it has tell, on a log scale."""
    unknown: float
    """The share of the question that is in words which the site never uses."""
    size: float
    """The larger the site, the more likely it is that a fair match is chance."""
    cosine: float = 0
    logit: float = 0


_WEIGHTS = {  # By whether there is a cosine of the default model, and a logit of the reranker.
    (True, True): Signals(-0.6, 0.8, -1.3, -0.5, cosine=7.3, logit=0.27),
    (True, False): Signals(-2.0, 1.4, -1.3, -0.52, cosine=13),
    (False, True): Signals(-1.0, 0.9, -1.9, -0.47, logit=0.32),
    (False, False): Signals(-2.65, 1.8, -3.5, -0.5),
}

# Letters with digits, a name with an underscore, or a version.
_IDENTIFIER = re.compile(
    r"(?<![a-z0-9_./-])(?:[a-z]+[/-]?(?:[a-z]+)?\d[a-z0-9]*(?:\.\d+)*|[a-z]+(?:_[a-z0-9]+)+|\d+(?:\.\d+){2,})(?![a-z0-9_])"
)


def signals(best: Candidate, pool: Pool) -> Signals:
    return Signals(
        base=1,
        matched=math.log1p(best.matched),
        unknown=pool.unknown_share,
        size=math.log(max(pool.size, TINY_SITE) / USUAL_SITE),
        cosine=(best.vector or USUAL_COSINE) - USUAL_COSINE,
        logit=best.rerank or 0,
    )


def odds(ranked: Sequence[Candidate], request: SearchRequest, pool: Pool) -> float:
    """For the first of the ranking."""
    if ranked[0].contradicts or _lacks_an_identifier(ranked, request.question):
        return NEAR_MISS
    best = ranked[0]
    judges = pool.embedder.name == DEFAULT_MODEL and best.vector is not None, best.rerank is not None
    familiar = 1 - max(map(english.strangeness, pool.unknown), default=0)
    found = sum(
        map(operator.mul, _WEIGHTS[judges], signals(best, pool)), familiar * _allowance(best, request)
    )
    # Keywords alone cannot tell that "230 degrees" answers "How hot should it be?", so the thread decides.
    stays = best.is_near and request.lean > 1 and familiar > english.EVERYDAY
    return max(found, 0) if stays and not any(judges) else found


def _allowance(best: Candidate, request: SearchRequest) -> float:
    """A question of a word or two gets low signals even from its answer, so the passage's place counts."""
    words, allowance = min(best.keyword, 1), IN_THE_THREAD * min(best.context, 1)
    if best.is_near and request.lean >= 1:
        allowance += ON_THE_PAGE * (1 + 1.5 * words)
    is_bare_name = request.defines == request.question.rstrip("?？")
    return allowance + NAMED * words * bool(request.defines and (best.defines or is_bare_name))


def _lacks_an_identifier(ranked: Sequence[Candidate], question: str) -> bool:
    """A passage on E1043 looks like an answer to a question on E1044 to every ranker, and is none."""
    wanted = _IDENTIFIER.findall(fold(question).lower())
    found = "\n".join(fold(c.whole).lower() for c in ranked) if wanted else ""
    spellings = ("[ _/-]?v?".join(map(re.escape, re.findall(r"[a-z]+|[\d.]+", name))) for name in wanted)
    return any(not re.search(rf"{spelling}(?!\d)", found) for spelling in spellings)
