import os
import signal
import threading
import warnings
from argparse import ArgumentParser
from typing import Any

from celery import signals
from celery.exceptions import SecurityWarning
from django.core.management import BaseCommand

from askai.celery import QUICK_QUEUES, SLOW_QUEUES, app, run_beat

# A pool process that has loaded a model is replaced after its task, which gives the memory back.
MODEL_FREE_KIB = 200_000
KINDS: dict[str, dict[str, Any]] = {
    "quick": {"queues": QUICK_QUEUES, "pool_cls": "threads", "concurrency": 4},
    "slow": {"queues": SLOW_QUEUES, "concurrency": 2, "max_memory_per_child": MODEL_FREE_KIB},
}
NICENESS = {"quick": 5, "slow": 10}


class Command(BaseCommand):
    help = "Runs a Celery worker. `serve` runs one of each kind for you."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "kind", choices=KINDS, help="quick: sweeps and export. slow: vectors and shadow runs."
        )
        parser.add_argument("--beat", action="store_true", help="Also run beat, on a thread.")

    def handle(self, *, kind: str, **options: Any) -> None:
        os.nice(NICENESS[kind])  # Visitors come first.
        os.environ["CELERY_SKIP_CHECKS"] = "1"  # The checks import every view.
        warnings.simplefilter("ignore", SecurityWarning)  # About root and pickle; messages here are JSON.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Celery's chatter. Logs go to stderr.
        if options["beat"]:
            signals.worker_ready.connect(_start_beat)
        app.Worker(hostname=f"{kind}.{os.getpid()}@{os.uname().nodename}", quiet=True, **KINDS[kind]).start()


def _start_beat(**_: Any) -> None:
    threading.Thread(target=_beat, name="beat", daemon=True).start()


def _beat() -> None:
    try:
        run_beat()
    finally:
        os.kill(os.getpid(), signal.SIGTERM)  # To be restarted. Without beat, no work would ever arrive.
