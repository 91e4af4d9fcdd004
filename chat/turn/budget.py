"""The daily token budgets. A run reserves tokens before it calls a model, and settles when it ends.

A counter's `used` is what runs have settled, and its `held` is the sum of its reservations. Each statement
locks the counter's row, which makes the budget hold across processes.
"""

import asyncio
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from weakref import WeakValueDictionary

from django.db.models.functions import Now
from psycopg.errors import UniqueViolation

from chat.models import Counter, Reservation
from chat.pipeline.config import RagConfig
from chat.providers.errors import ProviderError
from chat.runtime import db, loop
from chat.turn.limits import today

TOKENS = "tokens"
BUDGET_SPENT = "token budget is spent"
"""How the refusal of any budget ends."""
SHARE_SPENT = f"this visitor's share of the daily {BUDGET_SPENT}"

OVERDRAFT = 0.1  # Reservations are worst cases, so without it the end of a budget could never be used.
ANSWER_TOKENS = 3300  # What the default budget allows for an answer.
LONG_RUN_TOKENS = 20_000  # Three drafts and their critiques.
SHARE_QUESTIONS = 50
POLL_SECONDS = 0.1

# Returns no row if the counter is past `room`. Repeated, it fails on the key, which undoes it.
_RESERVE = f"""
    WITH counter AS (
        INSERT INTO counters (name, period, used, held) VALUES (%(counter)s, %(period)s, 0, %(tokens)s)
        ON CONFLICT (name, period) DO UPDATE SET held = counters.held + excluded.held
        WHERE counters.used + counters.held <= %(room)s RETURNING name, period
    )
    INSERT INTO reservations (id, run, counter, period, tokens, prompt_tokens, deadline)
    SELECT %(id)s, %(run)s, name, period, %(tokens)s, %(prompt_tokens)s, %(deadline)s FROM counter
    RETURNING {db.UNFLUSHED}
"""
_RELEASE_OVERDUE = """
    WITH overdue AS (
        DELETE FROM reservations WHERE counter = %(counter)s AND period = %(period)s AND deadline < now()
        RETURNING tokens, prompt_tokens
    ),
    released AS (
        UPDATE counters SET held = held - tokens, used = used + prompt_tokens
        FROM (SELECT sum(tokens) AS tokens, sum(prompt_tokens) AS prompt_tokens FROM overdue) AS sums
        WHERE name = %(counter)s AND period = %(period)s AND tokens IS NOT NULL
    )
    SELECT used FROM counters WHERE name = %(counter)s AND period = %(period)s
"""
SETTLE = """
    released AS (
        DELETE FROM reservations WHERE run = %(run)s AND EXISTS (SELECT FROM gate) RETURNING counter, tokens
    ),
    settled AS (
        INSERT INTO counters (name, period, used, held)
        SELECT name, %(day)s, %(tokens)s,
               -(SELECT coalesce(sum(tokens), 0) FROM released WHERE counter = name)
        FROM unnest(%(counters)s::text[]) AS name, gate
        ON CONFLICT (name, period) DO UPDATE
        SET used = counters.used + excluded.used, held = counters.held + excluded.held RETURNING used
    )
"""
"""Clauses for a statement whose `gate` has a row the first time that it is sent. See `Account.settlement`."""
NOTHING_TO_SETTLE: dict[str, Any] = {"run": None, "day": None, "tokens": 0, "counters": []}

_queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


@dataclass(frozen=True, slots=True)
class Budget:
    counter: str
    limit: int
    """No run begins past it. 0 is no limit."""
    overdraft: int
    """How far past the limit the runs under way may take it."""
    refusal: str

    def room(self, tokens: int, *, begun: bool) -> int:
        """The most that may be used and held, for these to be reserved. A day's first run always begins."""
        fitting = self.limit + self.overdraft - tokens
        return fitting if begun else max(0, min(fitting, self.limit - 1))

    def used(self) -> int:
        counter = Counter.objects.filter(name=self.counter, period=today()).first()
        return counter.used if counter else 0

    def is_spent(self) -> bool:
        return bool(self.limit) and self.used() > self.room(ANSWER_TOKENS, begun=False)


def of_visitors(config: RagConfig) -> Budget:
    limit = config.daily_token_budget
    return Budget(TOKENS, limit, int(OVERDRAFT * limit), f"the site's daily {BUDGET_SPENT}")


def of_evaluations(config: RagConfig) -> Budget:
    limit = config.evaluation_token_budget or config.daily_token_budget
    return Budget("evaluation tokens", limit, int(OVERDRAFT * limit), f"the daily evaluation {BUDGET_SPENT}")


def share_of(visitor: str, asked: int, config: RagConfig) -> Budget:
    """It grows past fifty questions, since an owner who allows more of them means them to be answered."""
    tokens = config.daily_token_budget * config.visitor_budget_share * max(1, asked / SHARE_QUESTIONS)
    return Budget(f"{TOKENS}:{visitor}", max(1, round(tokens)), LONG_RUN_TOKENS, SHARE_SPENT)


class Account:
    """One run's reservations. Budgets are given narrowest first, which is also the order of their locks."""

    def __init__(self, run: uuid.UUID, deadline: datetime, *budgets: Budget) -> None:
        self.run, self._deadline, self._day = run, deadline, today()
        self._held = dict.fromkeys(budgets, 0)
        self._lock = asyncio.Lock()  # A run can call two models at once.
        self._has_asked = False  # A reservation may have been made though its reply never came.

    async def cover(self, tokens: int, *, ahead: int, prompt_tokens: int, seconds: float) -> None:
        """Hold this many in all, or raise `ProviderError`.

        The first reservation takes `ahead` more for the calls that follow, and waits up to `seconds` for
        other runs to settle. A later one does not wait, as the others may be waiting for this run.
        """
        give_up_at, self._has_asked = time.monotonic() + seconds, True
        async with self._lock:
            for budget, held in self._held.items():
                if budget.limit and held < tokens:
                    wanted = tokens - held if held else tokens + ahead
                    reservation = self._reservation(budget, wanted, prompt_tokens)
                    if not (
                        await _reserve(reservation) or (not held and await _wait(reservation, give_up_at))
                    ):
                        raise ProviderError(budget.refusal)
                    self._held[budget] += wanted

    def _reservation(self, budget: Budget, tokens: int, prompt_tokens: int) -> dict[str, Any]:
        return {
            "id": uuid.uuid4(),
            "run": self.run,
            "counter": budget.counter,
            "period": self._day,
            "tokens": tokens,
            "prompt_tokens": prompt_tokens,
            "deadline": self._deadline,
            "room": budget.room(tokens, begun=bool(self._held[budget])),
        }

    def settlement(self, tokens: int) -> dict[str, Any]:
        """The parameters of `SETTLE`, which charges these tokens and gives back all that is held."""
        counters = [budget.counter for budget in self._held if self._has_asked]
        return {"run": self.run, "day": self._day, "tokens": tokens, "counters": counters}


async def _reserve(reservation: dict[str, Any]) -> bool:
    with suppress(UniqueViolation):
        return bool(await db.fetch(_RESERVE, reservation))
    return True  # An attempt whose reply was lost has made it.


async def _wait(reservation: dict[str, Any], give_up_at: float) -> bool:
    """Try again as other runs give back what they did not use. In each process, one run asks at a time."""
    async with _queues.setdefault(reservation["counter"], asyncio.Lock()):
        while time.monotonic() < give_up_at:
            ((used,),) = await db.fetch(_RELEASE_OVERDUE, reservation)
            if used > reservation["room"]:
                break
            if await _reserve(reservation):
                return True
            await asyncio.sleep(POLL_SECONDS)
    return False


def release_overdue() -> None:
    """Give back what killed runs held."""
    for counter in Reservation.objects.filter(deadline__lt=Now()).values("counter", "period").distinct():
        loop.wait(db.fetch(_RELEASE_OVERDUE, counter))
