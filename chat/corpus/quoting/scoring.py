"""The part of the evidence that best answers a question. One good quote beats three."""

import math
import re
from collections.abc import Iterator

from chat.corpus.index.fields import Space, embedded_text
from chat.corpus.queries import Hit, Quote, QuoteRequest, QuoteResult
from chat.corpus.quoting import selection
from chat.corpus.quoting.selection import Selection, Sentence
from chat.corpus.search.concepts import concepts
from chat.corpus.search.keywords import rarity
from chat.providers import reranking
from chat.providers.errors import ProviderError
from chat.text import definitions, sentences
from chat.text.scripts import detect
from chat.text.terms import terms

HEADING_SHARE = 0.5
"""What a word of the question is worth to a sentence that only stands under it."""
OPENING_BONUS = 0.1
"""Where the words settle nothing, a passage reads best from its start."""
DEFINITION_BONUS = 1.0
SENTENCE_WEIGHT = 0.25
"""Of a passage's best sentence, beside the passage's own score."""
TIE_MARGIN, RIVAL_SHARE = 0.35, 0.4
"""Another page that is this close may as well be the right one, and gets this share of the room."""
RIVAL_LOGITS = 4
MAX_RERANKED, RERANK_MARGIN, RERANK_WEIGHT = 4, 0.4, 0.08

_RULE = re.compile(r"[ :-]*\|[ :|]*-[ :|-]*")
_PADDING = re.compile(r"(?<= ) +|(?<=---)-+")
_ORNAMENT = re.compile(r"(?:> )?[^\w`|*>\"“「(\[-][^.。?？!！:：]{0,30}")  # "🌏 English version"

Scored = list[tuple[int, Sentence]]
"""Sentences, each with its passage's place in the evidence."""


async def quote(request: QuoteRequest) -> QuoteResult:
    found = [(place, sentence) for place, hit in enumerate(request.evidence) for sentence in _sentences(hit)]
    if request.question:  # A page's description says what it will say. Its summary, if it has one, says it.
        told = [(place, s) for place, s in found if s.text not in request.evidence[place].page.description]
        found = told if {place for place, _ in told} == {place for place, _ in found} else found
    if said := _letters(request.said):
        found = [
            (place, sentence) for place, sentence in found if _letters(sentence.text) not in said
        ] or found
    if not found:
        return QuoteResult(())
    failures = await _score(found, request)
    merit: dict[int, float] = {}
    for place, sentence in sorted(found, key=lambda pair: pair[1].score):
        merit[place] = request.evidence[place].score + SENTENCE_WEIGHT * sentence.score
    best, *others = sorted(merit, key=lambda place: (-merit[place], place))
    close = (place for place in others if merit[place] >= merit[best] - TIE_MARGIN and not request.defines)
    rivals = [place for place in close if _may_be_right(request.evidence[place], request.evidence[best])]
    room = request.max_characters
    quotes = [_quote(best, found, request, room * (1 - RIVAL_SHARE * bool(rivals)))]
    if rivals:
        room -= round(_length(quotes[0], request))
        second = _quote(rivals[0], found, request, max(room, RIVAL_SHARE * request.max_characters))
        quotes += [second] * (not second.text.endswith("…"))
    return QuoteResult(tuple(quotes), failures)


def _may_be_right(rival: Hit, best: Hit) -> bool:
    """Where the reranker has read the best passage, it must think nearly as well of another page's."""
    least = min(best.scores.get("rerank", -math.inf), 3) - RIVAL_LOGITS
    return rival.page != best.page and rival.scores.get("rerank", -math.inf) >= least


def _quote(place: int, found: Scored, request: QuoteRequest, room: float) -> Quote:
    own = [sentence for at, sentence in found if at == place]
    limit = max(round(room - _length(Quote(place, ""), request)), request.max_characters // 4)
    return Quote(place, Selection(request.evidence[place].text, own, limit).best())


def _length(quote: Quote, request: QuoteRequest) -> float:
    """A quote is shown under its heading."""
    return selection.length("\n\n".join((*request.evidence[quote.evidence_index].headings[-1:], quote.text)))


def _letters(text: str) -> str:
    """What stays the same when a sentence is marked up as a quotation."""
    return "".join(filter(str.isalnum, text))


def _sentences(hit: Hit) -> Iterator[Sentence]:
    """A table's header is no sentence of its own: it comes with each of its rows."""
    found = [Sentence(start, end, hit.text[start:end]) for start, end in sentences.spans(hit.text)]
    for row in (sentence for sentence in found if sentence.text.startswith("|")):
        row.text = _PADDING.sub("", row.text)
    header = ""
    for at, sentence in enumerate(found):
        after = "".join(following.text for following in found[at + 1 : at + 2])
        if _RULE.fullmatch(after):
            header = f"{sentence.text}\n{after}\n"
        elif not (
            _RULE.fullmatch(sentence.text) or (at == 0 and after and _ORNAMENT.fullmatch(sentence.text))
        ):
            sentence.header = header = header if sentence.text.startswith("|") else ""
            yield sentence


async def _score(found: Scored, request: QuoteRequest) -> tuple[str, ...]:
    """Returns what failed on the way."""
    spaces = [Space.of(hit.page.language) for hit in request.evidence]
    for space in set(spaces):
        await _score_words([pair for pair in found if spaces[pair[0]] is space], space, request)
    openings = dict(reversed(found))
    for place, sentence in found:
        if sentence is openings[place] and not sentence.header:
            sentence.score += DEFINITION_BONUS / 2 if request.defines else OPENING_BONUS
        if request.defines and definitions.key(request.defines) in definitions.defined_in(sentence.text):
            sentence.score += DEFINITION_BONUS
    # In one language, the words choose as well as the reranker does.
    if request.rerank and request.question and spaces[0] is not Space.of(detect(request.question)):
        try:
            await _rerank(found, request)
        except ProviderError as error:
            return (f"reranker: {error}",)
    return ()


async def _score_words(group: Scored, space: Space, request: QuoteRequest) -> None:
    """Add each sentence's share of the question's words, the rarer in the evidence the more."""
    above = [set(terms(embedded_text(hit.page.title, hit.headings, ""))) for hit in request.evidence]
    held = [(place, set(terms(sentence.text)), set(terms(sentence.header))) for place, sentence in group]
    gains, whole = [0.0] * len(group), 0.0
    for concept in await concepts(request.question, chinese=space is Space.CHINESE):
        headed = list(map(concept.is_in, above))
        shares = [
            max(concept.is_in(words), HEADING_SHARE * (headed[place] or concept.is_in(columns)))
            for place, words, columns in held
        ]
        worth = concept.weight * rarity(sum(shares), len(group)) if any(shares) else 0
        gains = [gain + worth * share for gain, share in zip(gains, shares, strict=True)]
        whole += worth
    for (_, sentence), gain in zip(group, gains, strict=True):
        sentence.score += gain / (whole or 1)


async def _rerank(found: Scored, request: QuoteRequest) -> None:
    def merit(pair: tuple[int, Sentence]) -> float:
        return request.evidence[pair[0]].score + pair[1].score

    best = sorted(found, key=merit, reverse=True)[:MAX_RERANKED]
    close = [
        (request.evidence[place], s)
        for place, s in best
        if merit((place, s)) >= merit(best[0]) - RERANK_MARGIN
    ]
    if len(close) > 1:
        texts = [embedded_text(hit.page.title, hit.headings[-1:], s.header + s.text) for hit, s in close]
        logits = await reranking.rerank(request.question, texts)
        for (_, sentence), logit in zip(close, logits, strict=True):
            sentence.score += RERANK_WEIGHT * (logit - min(logits))
