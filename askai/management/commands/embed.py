from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from chat.corpus.index import vectors
from chat.providers.errors import ProviderError

STEPS = 20


class Command(BaseCommand):
    help = "Embeds the passages that have no vector yet, with progress. `serve` does this for you."
    requires_system_checks = []
    step: int | None = None

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--switch", action="store_true", help="Replace the index's model with this environment's."
        )

    def handle(self, *, switch: bool, **options: Any) -> None:
        try:
            if switch:
                vectors.switch()
            vectors.fill(self.show)
        except vectors.MismatchError as error:
            raise CommandError(f"The vectors are left as they are: {error}") from None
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
