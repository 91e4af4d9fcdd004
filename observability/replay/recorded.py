"""The two ports, answering from a recording."""

import difflib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from chat.corpus.queries import (
    CatalogueRequest,
    CatalogueResult,
    QuoteRequest,
    QuoteResult,
    SearchRequest,
    SearchResult,
)
from chat.pipeline.ports import ModelPort, SearchPort
from chat.pipeline.run import Call, Reply, Run
from chat.providers.errors import ProviderError
from chat.providers.messages import ModelReply, ModelRequest


@dataclass(frozen=True, slots=True)
class Divergence:
    """The first point at which the code no longer does what the recording did."""

    call: str
    """`search`, `catalogue`, `quote`, or the stage of a model call."""
    reason: str
    diff: str = ""


class NotRecordedError(Exception):
    """The run asked for a reply that the recording does not hold."""


class RecordedError(Exception):
    """The search port failed here when the run was recorded."""


def diff(before: str, after: str, names: tuple[str, str] = ("recorded", "replayed")) -> str:
    return "\n".join(difflib.unified_diff(before.splitlines(), after.splitlines(), *names, lineterm="", n=2))


def _plain(request: object) -> dict[str, Any]:
    return dict(msgspec.json.decode(msgspec.json.encode(request)))


def _as_text(value: object) -> str:
    return (
        value
        if isinstance(value, str)
        else msgspec.json.format(msgspec.json.encode(value, order="sorted")).decode()
    )


def _name(request: object) -> str:
    return getattr(request, "stage", "") or type(request).__name__.removesuffix("Request").lower()


class RecordedPorts:
    """Each recorded call answers, once, the same request, in whatever order the requests come.

    Any other request goes to the live port where one is given, and is a divergence where none is.
    """

    def __init__(
        self, calls: Sequence[Call[Any, Any]], live: tuple[ModelPort, SearchPort] | None = None
    ) -> None:
        self._unused = sorted(calls, key=lambda call: call.start_ms)
        self._live = live
        self._divergence: Divergence | None = None
        self.live_calls: list[str] = []
        self.live_tokens = 0

    async def complete(self, request: ModelRequest) -> ModelReply:
        async def live(models: ModelPort, _: SearchPort) -> ModelReply:
            reply = await models.complete(request)
            self.live_tokens += reply.usage.input + reply.usage.output
            return reply

        return await self._answer(request, live, ProviderError)

    async def search(self, request: SearchRequest) -> SearchResult:
        return await self._answer(request, lambda _, index: index.search(request), RecordedError)

    async def catalogue(self, request: CatalogueRequest) -> CatalogueResult:
        return await self._answer(request, lambda _, index: index.catalogue(request), RecordedError)

    async def quote(self, request: QuoteRequest) -> QuoteResult:
        return await self._answer(request, lambda _, index: index.quote(request), RecordedError)

    async def _answer(
        self,
        request: object,
        live: Callable[[ModelPort, SearchPort], Awaitable[Reply]],
        failure: type[Exception],
    ) -> Reply:
        asked = _plain(request)
        alike = [call for call in self._unused if _name(call.request) == _name(request)]
        call: Call[Any, Reply] | None = next((c for c in alike if _plain(c.request) == asked), None)
        if call:
            self._unused.remove(call)
            if call.reply is not None:
                return call.reply
            if call.error:
                raise failure(call.error)
        if self._live:
            self.live_calls.append(_name(request))
            return await live(*self._live)
        if call is None:  # A call with neither reply nor error is where the recorded run was stopped.
            self._divergence = self._divergence or _compare(_name(request), asked, alike)
        raise NotRecordedError(_name(request))

    def divergence(self) -> Divergence | None:
        """Once the run has ended: what it asked for that was not recorded, or else what it left unasked."""
        if self._divergence is None and self._unused:
            return Divergence(_name(self._unused[0].request), "The code no longer makes this recorded call.")
        return self._divergence

    @property
    def exhausted(self) -> bool:
        return not self._unused


def _compare(name: str, asked: dict[str, Any], alike: list[Call[Any, Any]]) -> Divergence:
    if not alike:
        return Divergence(name, "The code now makes this call, and the recorded run did not.")
    recorded = _plain(alike[0].request)
    field = next(field for field in asked if asked[field] != recorded[field])
    changes = diff(_as_text(recorded[field]), _as_text(asked[field]), ("recorded", "now"))
    return Divergence(name, f"The code now sends a different `{field}`.", changes)


def calls_of(run: Run) -> list[Call[Any, Any]]:
    return [*run.model_calls, *run.searches, *run.catalogues, *run.quotations]
