"""A preferred page's pull on the searches for questions that are only like its own.

`matching` must be sure of a rewording, because a fix that it finds takes the place of search. A pull can be
freer: the passage must also be close to the new question, and what search was sure of is still given. The
pull is the cosine of the two questions, less a share of how far the passage is behind the site's closest.
`benchmarks.remedies` measures it.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from chat.corpus.fixes import answers, matching, near_misses, places
from chat.corpus.fixes.places import Place
from chat.corpus.fixes.rules import Answer, Rules
from chat.corpus.queries import Hit, SearchRequest, SearchResult
from chat.providers.errors import ProviderError

BAR, BAR_IF_SURE, BAR_IF_QUOTED = 0.625, 0.645, 0.72
"""It is higher where search has an answer, and highest where that is from the fix's passage already."""
BEHIND_SHARE, FOLLOW_UP_SHARE = 0.75, 0.25
"""A follow-up has too few words to be close to any passage, and its subject has to match as well."""
SAME_SUBJECT = 0.72
MAX_TRIED = 3
"""Each costs two small searches."""


class Alike(NamedTuple):
    answer: Answer
    cosine: float
    share: float = BEHIND_SHARE


async def applied(
    rules: Rules, request: SearchRequest, found: SearchResult, languages: Collection[str]
) -> SearchResult:
    """`found`, with the passages of the fix that pulls hardest put first, if any pulls hard enough."""
    if not any("vector" in hit.scores for hit in found.candidates):
        return found
    closest, is_sure = max(map(answers.closeness, found.candidates)), (found.odds or 0) > 0
    pulled = []
    for answer, cosine, share in (await alike(rules, request))[:MAX_TRIED]:
        offered = await answers.evidence(rules, answer, request.language, languages)
        quoted = {hit.hash: hit for hit in offered.evidence if hit.preferred}
        parts = await places.shown(Place.at(answer.urls[0]), request.language, rules)
        scored = await answers.among([part for part in parts if part.hash in quoted], request, languages)
        behind = max(0, closest - max(map(answers.closeness, scored.candidates), default=0))
        bar = (BAR_IF_QUOTED if found.candidates[0].hash in quoted else BAR_IF_SURE) if is_sure else BAR
        if quoted and (pull := cosine - share * behind) > bar:
            pulled.append((pull, answer.fix, quoted))
    return _put_first(*max(pulled)[1:], request, found) if pulled else found


def _put_first(fix: int, quoted: dict[str, Hit], request: SearchRequest, found: SearchResult) -> SearchResult:
    # Unless a model is to read it, the rest of the evidence matters only if it had another answer.
    own = found.evidence if request.doubtful or found.candidates[0].hash not in quoted else ()
    return replace(
        found,
        candidates=(*quoted.values(), *(hit for hit in found.candidates if hit.hash not in quoted)),
        evidence_count=len(quoted) + sum(hit.hash not in quoted for hit in own),
        odds=None,
        fixes=(*found.fixes, fix),
    )


async def alike(rules: Rules, request: SearchRequest) -> list[Alike]:
    """The fixes that may pull on this search, the most alike first."""
    if request.page or not matching.has_known_scale():
        return []
    pages = (each for each in rules.answers if not (each.text or each.asked.page))
    try:
        found = [await _compared(answer, request) for answer in pages]
    except ProviderError:  # The search needs the same model, and reports its failure.
        return []
    return [
        each
        for each in sorted(found, key=lambda each: -each.cosine)
        if each.cosine > BAR and not near_misses.plainly_differ(each.answer.asked.question, request.question)
    ]


async def _compared(answer: Answer, request: SearchRequest) -> Alike:
    """Short questions are all alike, so those in a thread are compared with their subjects too."""
    fixed, earlier = answer.asked, "".join(request.earlier[:1])
    if (cosine := await matching.cosine(fixed.question, request.question)) <= BAR:
        return Alike(answer, cosine)
    if subject := fixed.about or (earlier and fixed.after):
        if earlier and await matching.cosine(subject, earlier) > SAME_SUBJECT:
            return Alike(answer, cosine, FOLLOW_UP_SHARE)
        return Alike(answer, cosine if await matching.cosine(subject, request.question) > SAME_SUBJECT else 0)
    if earlier and request.lean >= 1:
        cosine = min(cosine, await matching.cosine(fixed.question, f"{earlier} {request.question}"))
    return Alike(answer, cosine)
