from typing import Any

from django.core.management import BaseCommand, CommandError

from chat.corpus.index import vectors
from chat.providers.errors import ProviderError

STEPS = 20


class Command(BaseCommand):
    help = "Embeds the passages that have no vector yet, with progress. `serve` does this for you."
    requires_system_checks = []
    step: int | None = None

    def handle(self, **options: Any) -> None:
        try:
            vectors.fill(self.show)
        except ProviderError as error:
            raise CommandError(f"Search uses keywords until embedding succeeds: {error}") from None
        if self.step is not None:
            self.stdout.write("Embedding is done.")

    def show(self, done: int, total: int) -> None:
        """In lines, not as a bar, because the server's log shares the terminal."""
        if done < total and (step := STEPS * done // total) != self.step:
            self.step = step
            self.stdout.write(f"Embedding: {done:,} of {total:,} passages. Keywords answer meanwhile.")
            self.stdout.flush()
