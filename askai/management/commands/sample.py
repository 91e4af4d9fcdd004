from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from chat.corpus.ingest.sample import ensure_sample


class Command(BaseCommand):
    help = "Indexes the sample blog, unless there has been real content. `serve` does this for you."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        ensure_sample(settings.ASKAI_PUBLIC_URL)
