"""The only two ways in which a run reaches the world, and their recording."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Protocol

from chat.corpus.queries import (
    CatalogueRequest,
    CatalogueResult,
    QuoteRequest,
    QuoteResult,
    SearchRequest,
    SearchResult,
)
from chat.pipeline.reasoning import without_reasoning
from chat.pipeline.run import Call, Reply, Request, Run
from chat.providers.errors import ProviderError
from chat.providers.messages import ModelReply, ModelRequest

CUT_OFF = (
    "the reply was cut off before any answer, by a filter or by its limit."
    " If the model reasons, lower model_reasoning_effort or set model_max_tokens higher"
)


class ModelPort(Protocol):
    async def complete(self, request: ModelRequest) -> ModelReply:
        """Raises `ProviderError`."""


class SearchPort(Protocol):
    async def search(self, request: SearchRequest) -> SearchResult: ...

    async def catalogue(self, request: CatalogueRequest) -> CatalogueResult: ...

    async def quote(self, request: QuoteRequest) -> QuoteResult: ...


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, ProviderError) else f"{type(error).__name__}: {error}"


class Recorder:
    """Both ports, writing each call into the run."""

    def __init__(self, run: Run, models: ModelPort, index: SearchPort) -> None:
        self._run, self._models, self._index = run, models, index
        self._began = time.perf_counter()

    def now_ms(self) -> float:
        return round((time.perf_counter() - self._began) * 1000, 3)

    async def complete(self, request: ModelRequest) -> ModelReply:
        """A reply that broke off before its answer began is a failure, though its tokens were spent."""
        calls, place = self._run.model_calls, len(self._run.model_calls)
        reply = await self._record(calls, self._models.complete, request)
        if reply.truncated and not without_reasoning(reply.text):
            calls[place] = replace(calls[place], error=CUT_OFF)
            raise ProviderError(CUT_OFF)
        return reply

    async def search(self, request: SearchRequest) -> SearchResult:
        return await self._record(self._run.searches, self._index.search, request)

    async def catalogue(self, request: CatalogueRequest) -> CatalogueResult:
        return await self._record(self._run.catalogues, self._index.catalogue, request)

    async def quote(self, request: QuoteRequest) -> QuoteResult:
        return await self._record(self._run.quotations, self._index.quote, request)

    async def _record(
        self, calls: list[Call[Request, Reply]], port: Callable[[Request], Awaitable[Reply]], request: Request
    ) -> Reply:
        call: Call[Request, Reply] = Call(request, self.now_ms())
        place = len(calls)
        calls.append(call)
        try:
            reply = await port(request)
            call = replace(call, reply=reply)
            return reply
        except Exception as error:
            call = replace(call, error=describe(error))
            raise
        finally:
            calls[place] = replace(call, duration_ms=round(self.now_ms() - call.start_ms, 3))
