"""The database work of one cache hit: as Ask AI does it, admitted before the lookup, and with the ORM.

python -m benchmarks.statements
"""

import os
import statistics
import time
from collections import defaultdict

import django

from benchmarks import harness

TURNS = 300


def main() -> None:
    with harness.installation() as askai:
        os.environ.update(askai.environment, DJANGO_SETTINGS_MODULE="askai.settings")
        django.setup()
        from askai.embedded.postgres import Postgres
        from chat.runtime import loop

        with Postgres(askai.home).lease():
            for name, seconds in loop.wait(measure()).items():
                print(f"{name:<34}{1000 * statistics.median(seconds):.2f} ms")
            loop.finish()


async def measure() -> dict[str, list[float]]:
    from asgiref.sync import sync_to_async
    from django.db import transaction
    from django.db.models import F

    from chat.cache import entries, lookup
    from chat.corpus.models import IndexState
    from chat.corpus.queries import Profile
    from chat.models import CacheEntry, Counter
    from chat.pipeline.config import RagConfig
    from chat.turn import history, limits, store
    from chat.turn.record import Turn
    from chat.turn.request import TurnRequest
    from chat.turn.visitors import Visitor

    config = RagConfig(visitor_daily_limit=10**9)
    address = entries.address("What is an ETF?", config, Profile())

    async def one_write(turn):
        await lookup.find(address, config)
        turn.log.status = "completed"
        await store.admit(turn.state.thread, turn.log, config, [], config.visitor_daily_limit)

    async def two_writes(turn):
        await store.admit(turn.state.thread, turn.log, config, [], config.visitor_daily_limit)
        await lookup.find(address, config)
        turn.log.status = "completed"
        await store.close(turn.state.thread, turn.log, config)

    @sync_to_async
    def with_the_orm(turn):
        list(CacheEntry.objects.filter(signature=address.signature)), IndexState.objects.first()
        quota = Counter.objects.filter(name="questions:one", period=limits.today())
        with transaction.atomic():
            quota.filter(used__lt=config.visitor_daily_limit).update(used=F("used") + 1)
            quota.get()
            turn.state.thread.save(force_insert=True)
            turn.log.save(force_insert=True)

    ways = {
        "Lookup, then one write": one_write,
        "Admit, lookup, close": two_writes,
        "The ORM, in one visit to a thread": with_the_orm,
    }
    seconds = defaultdict(list)
    for _ in range(TURNS):
        for name, way in ways.items():
            request = TurnRequest(address.question, visitor=Visitor("one"))
            turn, started = (
                Turn(request, config, await history.load(request), None, Profile()),
                time.perf_counter(),
            )
            await way(turn)
            seconds[name].append(time.perf_counter() - started)
    return seconds


if __name__ == "__main__":
    main()
