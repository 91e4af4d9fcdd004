"""The sentences of the evidence that best answer a question."""

from chat.corpus.queries import Quote, QuoteRequest, QuoteResult


async def quote(request: QuoteRequest) -> QuoteResult:
    return QuoteResult(tuple(Quote(0, hit.text[: request.max_characters]) for hit in request.evidence[:1]))
