"""The sentences of the evidence that best answer a question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from chat.corpus import sentences
from chat.corpus.concepts import concepts
from chat.corpus.fields import embedded_text
from chat.corpus.keywords import rarity
from chat.corpus.language import ENGLISH, count_han
from chat.corpus.queries import Hit, Quote, QuoteRequest, QuoteResult
from chat.corpus.terms import terms
from chat.providers import reranking
from chat.providers.errors import ProviderError

PASSAGE_WEIGHT = 1.0
RERANKED, RERANK_MARGIN, RERANK_WEIGHT = 6, 0.6, 0.08
NEXT_SHARE, PREVIOUS_SHARE = 0.4, 0.2
"""An answer often follows the sentence that has the question's words, and sometimes comes before it."""
ELSEWHERE_MARGIN = 0.4
"""A second quote must be nearly as good as the first. Otherwise the first is better continued."""
MAX_QUOTES = 3
HAN_COST = 0.6
"""Chinese says more in a character, so less of it makes an answer of the same length."""

_INTRODUCES = re.compile(r"[:：][*_]*\Z")


@dataclass(slots=True)
class _Sentence:
    source: int
    """Its passage's place in the evidence."""
    start: int
    end: int
    text: str
    score: float = 0.0

    @property
    def is_code(self) -> bool:
        return self.text.startswith("```")


async def quote(request: QuoteRequest) -> QuoteResult:
    found = [
        _Sentence(source, start, end, hit.text[start:end])
        for source, hit in enumerate(request.evidence)
        for start, end in sentences.spans(hit.text)
    ]
    if not found:
        return QuoteResult(())
    await _score(found, request)
    failures: tuple[str, ...] = ()
    if request.rerank:
        try:
            await _rerank(found, request)
        except ProviderError as error:
            failures = (f"reranker: {error}",)
    return QuoteResult(_choose(found, request), failures)


async def _score(found: list[_Sentence], request: QuoteRequest) -> None:
    """By the question's words, the rarer in the evidence the better, and by the passage's own rank."""
    evidence = request.evidence
    for chinese in {hit.page.language != ENGLISH for hit in evidence}:
        group = [s for s in found if (evidence[s.source].page.language != ENGLISH) == chinese]
        held, whole = [set(terms(sentence.text)) for sentence in group], 0.0
        for concept in await concepts(request.question, chinese=chinese):
            having = [sentence for sentence, words in zip(group, held, strict=True) if concept.is_in(words)]
            worth = concept.weight * rarity(len(having), len(group) + 1)
            whole += worth if having else 0
            for sentence in having:
                sentence.score += worth
        for sentence in group:
            sentence.score /= whole or 1
    for sentence in found:
        sentence.score += PASSAGE_WEIGHT * (evidence[sentence.source].score - evidence[0].score)


async def _rerank(found: list[_Sentence], request: QuoteRequest) -> None:
    best = sorted(found, key=lambda sentence: -sentence.score)[:RERANKED]
    close = [sentence for sentence in best if sentence.score >= best[0].score - RERANK_MARGIN]
    if len(close) > 1:
        hits = [request.evidence[sentence.source] for sentence in close]
        texts = [
            embedded_text(h.page.title, h.headings[-1:], s.text) for h, s in zip(hits, close, strict=True)
        ]
        logits = await reranking.rerank(request.question, texts)
        for sentence, logit in zip(close, logits, strict=True):
            sentence.score += RERANK_WEIGHT * (logit - min(logits))


def _choose(found: list[_Sentence], request: QuoteRequest) -> tuple[Quote, ...]:
    """Take the best sentence, then whatever is next best and fits, favouring what adjoins a choice."""
    merit = {at: sentence.score for at, sentence in enumerate(found)}
    first = max(merit, key=lambda at: merit[at])
    if (
        _length(found[first].text) > request.max_characters
        and len(found[first].text) > request.max_characters
    ):
        return (Quote(found[first].source, _shortened(found[first], request.max_characters)),)
    chosen: list[int] = []
    while merit:
        at = max(merit, key=lambda at: merit[at])
        del merit[at]
        trial = [*chosen, *(i for i in _with_companions(at, found) if i not in chosen)]
        if not _fits(_quotes(trial, found, request.evidence), request):
            if chosen:
                continue
            trial = [at]
        adjoins = any(abs(at - i) == 1 and found[i].source == found[at].source for i in chosen)
        if chosen and not adjoins and found[at].score < found[first].score - ELSEWHERE_MARGIN:
            continue
        chosen = trial
        for beside, share in ((at + 1, NEXT_SHARE), (at - 1, PREVIOUS_SHARE)):
            if beside in merit and found[beside].source == found[at].source:
                merit[beside] = max(
                    merit[beside], found[beside].score + share * (found[at].score - found[beside].score)
                )
    return _quotes(chosen, found, request.evidence)


def _with_companions(at: int, found: list[_Sentence]) -> list[int]:
    """A sentence that ends in a colon is nothing without what follows, nor is code without its sentence."""
    same = [i for i in (at - 1, at + 1) if 0 <= i < len(found) and found[i].source == found[at].source]
    before = at - 1 in same and found[at].is_code
    after = at + 1 in same and (found[at + 1].is_code or _INTRODUCES.search(found[at].text))
    return [at, *([at - 1] if before else []), *([at + 1] if after else [])]


def _quotes(chosen: list[int], found: list[_Sentence], evidence: Sequence[Hit]) -> tuple[Quote, ...]:
    """Each run of chosen sentences, the one with the earliest choice first."""
    runs: list[list[int]] = []
    for at in sorted(chosen):
        if runs and runs[-1][-1] == at - 1 and found[at - 1].source == found[at].source:
            runs[-1].append(at)
        else:
            runs.append([at])
    runs.sort(key=lambda run: min(map(chosen.index, run)))
    spans = ((found[run[0]], found[run[-1]]) for run in runs)
    return tuple(Quote(a.source, evidence[a.source].text[a.start : b.end]) for a, b in spans)


def _fits(quotes: tuple[Quote, ...], request: QuoteRequest) -> bool:
    return len(quotes) <= MAX_QUOTES and sum(_length(q.text) for q in quotes) <= request.max_characters


def _length(text: str) -> float:
    return len(text) + HAN_COST * count_han(text) + 2 * text.count("\n")  # Each line gets a quotation mark.


def _shortened(sentence: _Sentence, limit: int) -> str:
    if sentence.is_code:
        fence = sentence.text.rpartition("\n")[2]
        return f"{sentence.text[: limit - len(fence) - 3].rpartition(chr(10))[0]}\n…\n{fence}"
    cut = sentence.text[: limit - 1]
    return f"{cut.rpartition(' ')[0] if ' ' in cut[-30:] else cut}…"
