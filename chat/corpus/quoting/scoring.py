"""The part of the evidence that best answers a question. One good quote beats three."""

import math
import re
from collections.abc import Iterator, Sequence

from chat.corpus.index.fields import Space, embedded_text
from chat.corpus.queries import Hit, Quote, QuoteRequest, QuoteResult
from chat.corpus.quoting import selection
from chat.corpus.quoting.selection import Selection, Sentence
from chat.corpus.search.concepts import concepts
from chat.corpus.search.keywords import rarity
from chat.providers import reranking
from chat.providers.errors import ProviderError
from chat.text import definitions, sentences, tables
from chat.text.scripts import detect
from chat.text.terms import terms

HEADING_SHARE = 0.5
"""What a word of the question is worth to a sentence that only stands under it."""
OPENING_BONUS = 0.1
"""Where the words settle nothing, a passage reads best from its start."""
DEFINITION_BONUS, ROW_BONUS = 1.0, 0.4
SENTENCE_WEIGHT = 0.25
"""Of a passage's best sentence, beside the passage's own score."""
TIE_MARGIN, RIVAL_SHARE = 0.35, 0.4
"""Another passage that is this close may as well be the right one, and gets this share of the room."""
RIVAL_LOGITS = 4
PLAIN = 0.85
"""A sentence with this share of the question's words needs no second quote from its page."""
MAX_RERANKED, RERANK_MARGIN, RERANK_WEIGHT = 4, 0.4, 0.08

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
    best = min(merit, key=lambda place: (-merit[place], place))
    rivals = [] if request.defines else _rivals(best, merit, found, request.evidence)
    room = request.max_characters
    quotes = [_quote(best, found, request, room * (1 - RIVAL_SHARE * bool(rivals)))]
    if rivals:
        room -= round(_length(quotes[0], request))
        second = _quote(rivals[0], found, request, max(room, RIVAL_SHARE * request.max_characters))
        quotes += [second] * (not second.text.endswith("…"))
    return QuoteResult(tuple(quotes), failures)


def _rivals(best: int, merit: dict[int, float], found: Scored, evidence: Sequence[Hit]) -> list[int]:
    """The passages that may as well be the right one, those of other pages first."""
    is_plain = max(sentence.score for place, sentence in found if place == best) > PLAIN
    # Where the reranker has read the best passage, it must think nearly as well of the other.
    least = min(evidence[best].scores.get("rerank", -math.inf), 3) - RIVAL_LOGITS
    same_page = {place for place in merit if evidence[place].page == evidence[best].page}
    close = [
        place
        for place in merit.keys() - (same_page if is_plain else {best})
        if merit[place] >= merit[best] - TIE_MARGIN
        and evidence[place].scores.get("rerank", -math.inf) >= least
    ]
    return sorted(close, key=lambda place: (place in same_page, -merit[place], place))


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
        if tables.RULE.fullmatch(after):
            header = f"{sentence.text}\n{after}\n"
        elif not (
            tables.RULE.fullmatch(sentence.text) or (at == 0 and after and _ORNAMENT.fullmatch(sentence.text))
        ):
            sentence.header = header = header if sentence.text.startswith("|") else ""
            yield sentence


async def _score(found: Scored, request: QuoteRequest) -> tuple[str, ...]:
    """Returns what failed on the way."""
    spaces = [Space.of(hit.page.language) for hit in request.evidence]
    for space in set(spaces):
        await _score_words([pair for pair in found if spaces[pair[0]] is space], space, request)
    openings, asked = dict(reversed(found)), set(terms(request.question))
    for place, sentence in found:
        if sentence is openings[place] and not sentence.header:
            sentence.score += DEFINITION_BONUS / 2 if request.defines else OPENING_BONUS
        if request.defines:
            sentence.score += DEFINITION_BONUS * definitions.tells_of(request.defines, sentence.text)
        elif sentence.header:
            given = set(terms(request.evidence[place].page.title))
            sentence.score += ROW_BONUS * tables.is_named(sentence.text, asked, given)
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
