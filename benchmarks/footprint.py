"""How long a default `askai serve` takes to start and stop, and the memory that it idles in (Linux).

python -m benchmarks.footprint
"""

import json
import signal
import tempfile
import time
from pathlib import Path

from benchmarks import harness, stand_ins
from tests.support.installation import Installation, until

IDLE_SECONDS = 40  # Every frequent sweep has run by then.


def timed(action) -> float:
    began = time.monotonic()
    action()
    return round(time.monotonic() - began, 1)


def main(askai: Installation) -> dict:
    report = {"first_start_seconds": timed(askai.serve)}
    until(lambda: "Embedding is done" in askai.output(), 900)
    harness.measure(askai.url, stand_ins.QUESTIONS, 1)
    time.sleep(IDLE_SECONDS)
    usage = [process.memory_full_info() for process in askai.processes()]
    report |= {f"{kind}_mb": sum(getattr(each, kind) for each in usage) >> 20 for kind in ("pss", "rss")}
    report["processes"] = len(usage)
    report["web_rss_mb"] = askai.processes("askai web")[0].memory_info().rss >> 20
    askai.started[0].send_signal(signal.SIGINT)
    report["stop_seconds"] = timed(askai.started[0].wait)
    return report | {"next_start_seconds": timed(askai.serve)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder, "home")) as installation:
        print(json.dumps(main(installation)))
