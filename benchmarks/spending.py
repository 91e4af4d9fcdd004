"""What crowds, leavers and evaluations spend, on two web processes and a provider that keeps its own bill.

python -m benchmarks.spending [TRIAL ...]
"""

import asyncio
import json
import socket
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from benchmarks import harness, stand_ins
from chat.runtime import loop
from tests.support.installation import Installation, until
from tests.support.model_server import ModelServer
from tests.support.visitor import open_stream

CROWD = 200
QUESTION = stand_ins.QUESTIONS[0]
DRAFT = "A leveraged ETF aims at a multiple of the daily return of its index. " * 8 + "[1]"


class Provider(ModelServer):
    """Bills a call whether or not its caller waits for the reply. Its tokenizer is not Ask AI's estimate."""

    def reset(self) -> None:
        super().reset()
        self.billed, self.seconds = 0, 0.5
        self.open = asyncio.Event()
        self.open.set()

    def usage(self, call, text: str) -> tuple[int, int]:
        return round(len(call.prompt) / 3.7), round(len(text) / 3.7)

    async def _next_reply(self, call):
        reply = DRAFT if call.stage == "writer" else await super()._next_reply(call)
        self.billed += sum(self.usage(call, reply if isinstance(reply, str) else json.dumps(reply)))
        await asyncio.sleep(self.seconds)
        await self.open.wait()
        return reply


class Trials:
    def __init__(self, askai: Installation, provider: Provider) -> None:
        self.askai, self.provider = askai, provider
        self._webs = dict(self._start_web() for _ in range(2))

    def one_new_question(self) -> dict:
        """The visitor who asked first leaves while the others wait."""
        self._afresh(cache=True, hold=True)
        with open_stream(next(iter(self._webs)), QUESTION):
            until(self.provider.stages)
            crowd = self._ask(range(CROWD - 1))
            until(
                lambda: self._count("chat_logs") == CROWD and self._count("claims WHERE wanted_until > now()")
            )
        self._release()
        return self._report(crowd.result()) | {"threads": self._count("threads")}

    def one_new_question_all_at_once(self) -> dict:
        self._afresh(cache=True)
        self.provider.seconds = 0  # The run ends while the crowd is still arriving.
        return self._report(self._ask(range(CROWD)).result())

    def small_budget(self) -> dict:
        self._afresh("daily_token_budget=10000")
        return self._report(self._ask(range(CROWD)).result())

    def visitors_leave(self) -> dict:
        self._afresh(hold=True)
        with ExitStack() as visitors:
            for url in [*self._webs] * 10:
                visitors.enter_context(open_stream(url, QUESTION))
            until(lambda: len(self.provider.calls) == 20)
        return self._report([])

    def one_visitor(self) -> dict:
        """Fifty questions at once, and then one from somebody else."""
        self._afresh("daily_token_budget=400000")
        report = self._report(self._ask([0] * 50).result())
        return report | {"another_visitor": self._ask([1]).result()[0]}

    def evaluation_and_backtest(self) -> dict:
        self._afresh("daily_token_budget=10000")
        self.provider.seconds = 0
        self._ask([0]).result()
        before = self._used("tokens")
        self.askai.run("backtest", "--yes", "--set", "instructions=Be brief.")
        backtest = self._used("evaluation tokens")
        dataset = self.askai.home / "cases.jsonl"
        dataset.write_text(
            "".join(json.dumps({"id": f"c{n}", "question": QUESTION}) + "\n" for n in range(20))
        )
        self.askai.run("evaluate", dataset, check=False)  # It is refused part of the way.
        return {
            "backtest": backtest,
            "with_evaluation": self._used("evaluation tokens"),
            "of_visitors_budget": self._used("tokens") - before,
            "next_visitor": self._ask([1]).result()[0],
        }

    def process_killed(self, *, wait_for_deadline: bool = True) -> dict:
        """It holds a reservation and the claim on a question that 20 visitors of the other process await."""
        self._afresh("run_timeout_seconds=60", cache=True, hold=True)
        url, process = self._webs.popitem()
        with open_stream(url, QUESTION):
            until(self.provider.stages)
            crowd = self._ask(range(20))
            until(lambda: self._count("chat_logs") == 21)
            process.kill()
        killed_at = time.monotonic()
        self._release()
        outcomes = crowd.result()
        report = {"answered_after_s": round(time.monotonic() - killed_at), "held_by_the_dead": self._held()}
        if not wait_for_deadline:
            self.askai.sql("UPDATE reservations SET deadline = now(); UPDATE chat_logs SET deadline = now()")
        until(lambda: not self._count("reservations WHERE deadline > now()"), 120)
        self.askai.run("shell", "-c", "from chat.turn import sweep; sweep.sweep()")  # A worker's job.
        self._webs.update([self._start_web()])
        return self._report(outcomes) | report

    def _start_web(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        process, self.askai.url = self.askai.start("web", "--port", port), f"http://127.0.0.1:{port}"
        until(self.askai.healthy, 180)
        return self.askai.url, process

    def _afresh(self, *settings: str, cache: bool = False, hold: bool = False) -> None:
        self.askai.sql("TRUNCATE threads, counters, claims, charges CASCADE")
        defaults = ("daily_token_budget=", "run_timeout_seconds=", f"semantic_cache_enabled={cache}")
        self.askai.run("config", *defaults, *settings)
        time.sleep(1)  # Web processes reread their settings twice a second.
        self.provider.reset()
        if hold:
            self.provider.open.clear()

    def _release(self) -> None:
        loop.home().call_soon_threadsafe(self.provider.open.set)

    def _ask(self, visitors):
        """A future of their outcomes. They all ask at once, and are dealt out among the web processes."""

        async def ask(place: int, visitor: int) -> str:
            async with harness.session() as http:
                http.headers["X-Forwarded-For"] = f"192.0.2.{visitor}"
                return (await harness.ask(http, urls[place % len(urls)], QUESTION)).outcome

        async def everyone() -> list[str]:
            return await asyncio.gather(*(ask(*each) for each in enumerate(visitors)))

        urls = list(self._webs)
        return asyncio.run_coroutine_threadsafe(everyone(), loop.home())

    def _report(self, outcomes: list[str]) -> dict:
        until(lambda: not self._count("chat_logs WHERE status = 'running'"))
        return {
            "outcomes": dict(Counter(outcomes)),
            "logs": dict(self.askai.sql("SELECT status, count(*) FROM chat_logs GROUP BY status")),
            "calls": len(self.provider.calls),
            "billed": self.provider.billed,
            "counted": self._used("tokens"),
            "held": self._held(),
        }

    def _count(self, rows: str) -> int:
        return self.askai.sql(f"SELECT count(*) FROM {rows}")[0][0]

    def _used(self, name: str) -> int:
        return sum(used for (used,) in self.askai.sql("SELECT used FROM counters WHERE name = %s", [name]))

    def _held(self) -> int:
        return max((abs(held) for (held,) in self.askai.sql("SELECT held FROM counters")), default=0)


@contextmanager
def trials() -> Iterator[Trials]:
    provider = Provider()
    loop.wait(provider.start())
    variables = {
        "ASKAI_MODEL": "scripted",
        "ASKAI_MODEL_BASE_URL": provider.url,
        "ASKAI_EMBEDDING_MODEL": "scripted",
        "ASKAI_EMBEDDING_BASE_URL": provider.url,
        "ASKAI_TRUSTED_PROXIES": "127.0.0.1",
    }
    try:
        with harness.installation(**variables) as askai:
            askai.run("config", "reranker_enabled=false", "visitor_daily_limit=", "model_timeout_seconds=100")
            askai.run("ingest", *stand_ins.SITE)
            yield Trials(askai, provider)
    finally:
        loop.wait(provider.runner.cleanup())


def main() -> None:
    with trials() as each:
        for name in sys.argv[1:] or [name for name in vars(Trials) if not name.startswith("_")]:
            print(name, json.dumps(getattr(each, name)()), flush=True)


if __name__ == "__main__":
    main()
