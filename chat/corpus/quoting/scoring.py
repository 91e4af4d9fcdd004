"""The sentences of the evidence that best answer a question."""

from chat.corpus.index.fields import Space, embedded_text
from chat.corpus.queries import QuoteRequest, QuoteResult
from chat.corpus.quoting.selection import Excerpts, Sentence
from chat.corpus.search import answerability
from chat.corpus.search.concepts import concepts
from chat.corpus.search.keywords import rarity
from chat.providers import reranking
from chat.providers.errors import ProviderError
from chat.text import sentences
from chat.text.scripts import detect
from chat.text.terms import terms

HEADING_SHARE = 0.5
"""What a word of the question is worth to a sentence that only stands under it."""
OPENING_BONUS = 0.3
"""Advice reads best from where its passage starts."""
MAX_RERANKED, RERANK_MARGIN, RERANK_WEIGHT = 4, 0.4, 0.08


async def quote(request: QuoteRequest) -> QuoteResult:
    found = [
        Sentence(source, start, end, hit.text[start:end], hit.score)
        for source, hit in enumerate(request.evidence)
        for start, end in sentences.spans(hit.text)
    ]
    if not found:
        return QuoteResult(())
    spaces = [Space.of(hit.page.language) for hit in request.evidence]
    for space in set(spaces):
        await _score_words([s for s in found if spaces[s.source] is space], space, request)
    if answerability.seeks_advice(request.question):
        for sentence in found:
            sentence.score += OPENING_BONUS * (sentence.start == 0 and sentence.can_open)
    failures: tuple[str, ...] = ()
    # In one language, the words choose as well as the reranker does.
    if request.rerank and spaces[0] is not Space.of(detect(request.question)):
        try:
            await _rerank(found, request)
        except ProviderError as error:
            failures = (f"reranker: {error}",)
    return QuoteResult(Excerpts(found, request.evidence, request.max_characters).best(), failures)


async def _score_words(group: list[Sentence], space: Space, request: QuoteRequest) -> None:
    """Add each sentence's share of the question's words, the rarer in the evidence the more."""
    above = [set(terms(embedded_text(hit.page.title, hit.headings, ""))) for hit in request.evidence]
    held, gains, whole = [set(terms(sentence.text)) for sentence in group], [0.0] * len(group), 0.0
    for concept in await concepts(request.question, chinese=space is Space.CHINESE):
        headed = [HEADING_SHARE * concept.is_in(words) for words in above]
        shares = [max(concept.is_in(words), headed[s.source]) for s, words in zip(group, held, strict=True)]
        worth = concept.weight * rarity(sum(shares), len(group)) if any(shares) else 0
        gains, whole = (
            [gain + worth * share for gain, share in zip(gains, shares, strict=True)],
            whole + worth,
        )
    for sentence, gain in zip(group, gains, strict=True):
        sentence.score += gain / (whole or 1)


async def _rerank(found: list[Sentence], request: QuoteRequest) -> None:
    best = sorted(found, key=lambda sentence: -sentence.score)[:MAX_RERANKED]
    close = [sentence for sentence in best if sentence.score >= best[0].score - RERANK_MARGIN]
    if len(close) > 1:
        hits = [request.evidence[sentence.source] for sentence in close]
        texts = [
            embedded_text(h.page.title, h.headings[-1:], s.text) for h, s in zip(hits, close, strict=True)
        ]
        logits = await reranking.rerank(request.question, texts)
        for sentence, logit in zip(close, logits, strict=True):
            sentence.score += RERANK_WEIGHT * (logit - min(logits))
