"""`POST /api/chat`."""

from collections.abc import Mapping

from chat.http import events, policy
from chat.http.endpoint import Endpoint
from chat.pipeline.run import StepReport
from chat.turn import steps
from chat.turn.record import Turn


class ChatConsumer(Endpoint):
    async def respond(self, headers: Mapping[str, str], body: bytes) -> None:
        await steps.take(await policy.apply(self.peer, headers, body), self)

    async def admitted(self, turn: Turn) -> None:
        self.reply_headers["X-Trace-Id"] = self._trace_id = turn.log.trace_id
        if turn.remaining is not None:
            self.reply_headers["X-Questions-Remaining"] = str(turn.remaining)
        await self.begin_stream()
        if not turn.log.cached:  # Daphne holds the headers back until the body begins.
            await self.send_body(b"", more_body=True)

    async def step(self, report: StepReport) -> None:
        await self.send_body(events.step(report), more_body=True)

    async def deliver(self, turn: Turn) -> None:
        await self.send_body(events.ending(turn))

    def last_event(self, status: str) -> bytes:
        return events.error(status, self._trace_id)
