from typing import Any

from django.core.management import BaseCommand

from askai.celery import run_beat


class Command(BaseCommand):
    help = "Runs Celery beat, which sends the workers their sweeps. `serve` does this for you."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        run_beat()
