"""Hold 1,000 streams open on one web process, and count its database connections and its memory.

python -m benchmarks.streams
"""

import asyncio
import json
import resource
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx

from benchmarks import harness, stand_ins
from chat.runtime import loop
from tests.support.installation import Installation, until

STREAMS = 1000
SETTINGS = (
    "semantic_cache_enabled=false",
    "reranker_enabled=false",
    "model_timeout_seconds=150",
    "run_timeout_seconds=170",
)
CONNECTIONS = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'askai web'"


def hold_streams(askai: Installation, provider: stand_ins.Provider) -> dict:
    (web,), counts = askai.processes("askai web"), []
    staff = httpx.Client(headers={"Cookie": askai.run("admin_cookie").stdout.strip()}, timeout=60)
    idle = web.memory_info().rss
    provider.open.clear()

    def count_connections() -> bool:
        time.sleep(0.2)
        counts.append(askai.sql(CONNECTIONS)[0][0])
        return True

    with ThreadPoolExecutor(16) as threads:
        results = threads.submit(
            asyncio.run, harness.load(askai.url, stand_ins.QUESTIONS[:1] * STREAMS, STREAMS)
        )
        try:
            with suppress(TimeoutError):  # Fewer than all is then the finding.
                until(lambda: count_connections() and provider.waiting == STREAMS, 60)
            report = {"open": provider.waiting, "added_mb": (web.memory_info().rss - idle) >> 20}
            if report["open"] == STREAMS:
                report["one_more"] = harness.measure(askai.url, stand_ins.QUESTIONS[:1], 1)
            pages = threads.map(staff.get, [f"{askai.url}/admin/auth/user/"] * 30)  # Fills Django's pool too.
            report["admin_pages"] = Counter(page.status_code for page in pages)
        finally:
            loop.home().call_soon_threadsafe(provider.open.set)
        until(lambda: count_connections() and results.done(), 120)
    return report | {
        "most_connections": max(counts),
        "outcomes": Counter(r.outcome for r in results.result()),
    }


def main() -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (4 * STREAMS, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    with (
        stand_ins.running() as (provider, _, variables),
        harness.installation(**variables, ASKAI_MAX_STREAMS=str(STREAMS)) as askai,
    ):
        askai.run("config", *SETTINGS)
        askai.serve(*stand_ins.SITE)
        harness.measure(askai.url, stand_ins.QUESTIONS, 1)
        print(json.dumps(hold_streams(askai, provider)))
        print(askai.output(), file=sys.stderr)


if __name__ == "__main__":
    main()
