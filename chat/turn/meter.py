"""The models port, with each call held to the run's budgets and counted."""

from typing import Any

from chat.models import Charge
from chat.providers.errors import ProviderError
from chat.providers.messages import ModelReply, ModelRequest, Usage, estimate_tokens
from chat.runtime import db
from chat.turn import budget
from chat.turn.budget import Account
from chat.turn.live import LiveModels

USUAL_REPLY_TOKENS = 300
"""A provider may finish a reply that nobody waits for any more, and bills it."""

_FIRST_TIME = "gate AS (SELECT WHERE NOT EXISTS (SELECT FROM charges WHERE turn_id = %(run)s))"


class Meter:
    def __init__(self, models: LiveModels, account: Account, scope: str) -> None:
        self._models, self._account, self._scope = models, account, scope
        self.charges: list[Charge] = []
        self._under_way = 0
        """The most that the calls which have not ended may use."""

    @property
    def usage(self) -> Usage:
        return Usage(sum(c.input_tokens for c in self.charges), sum(c.output_tokens for c in self.charges))

    @property
    def tokens(self) -> int:
        return sum(charge.tokens for charge in self.charges)

    async def complete(self, request: ModelRequest) -> ModelReply:
        prompt = request.input_tokens
        most = prompt + await self._models.output_limit(request)
        # A draft is of no use unless the Critic can read it, with the same evidence.
        ahead = prompt if request.stage == "writer" else budget.ANSWER_TOKENS
        self._under_way += most
        try:
            needed = self.tokens + self._under_way
            await self._account.cover(needed, ahead=ahead, prompt_tokens=prompt, seconds=self._models.timeout)
            return await self._counted(request, prompt)
        finally:
            self._under_way -= most

    async def _counted(self, request: ModelRequest, prompt: int) -> ModelReply:
        """A call is charged unless its provider turned it down."""
        usage: Usage | None = Usage(prompt, min(request.max_tokens, USUAL_REPLY_TOKENS))
        estimated = True
        try:
            reply = await self._models.complete(request)
            estimated = reply.usage == Usage()
            usage = Usage(prompt, estimate_tokens(reply.text)) if estimated else reply.usage
            return reply
        except ProviderError as error:
            usage = usage if error.timed_out else None
            raise
        finally:
            if usage:
                self.charges.append(self._charge(request, usage, estimated))

    def _charge(self, request: ModelRequest, usage: Usage, estimated: bool) -> Charge:
        return Charge(
            turn_id=self._account.run,
            scope=self._scope,
            stage=request.stage,
            model=request.model,
            input_tokens=usage.input,
            output_tokens=usage.output,
            estimated=estimated,
        )

    def settlement(self) -> dict[str, Any]:
        return self._account.settlement(self.tokens)

    async def settle(self) -> None:
        """For a run outside any turn. A turn settles in the statement that closes it."""
        inserts, rows = db.insert(self.charges, only_if="EXISTS (SELECT FROM gate)")
        clauses = ", ".join((_FIRST_TIME, budget.SETTLE, *inserts))
        await db.fetch(f"WITH {clauses} SELECT FROM gate", self.settlement() | rows)
