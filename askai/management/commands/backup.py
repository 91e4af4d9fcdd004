from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.utils import timezone

from askai import backups


class Command(BaseCommand):
    help = "Saves the database and the secret key as one file. The server can stay up."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        dated = Path(f"askai-{timezone.now():%Y%m%d-%H%M%S}.tar")
        parser.add_argument("file", nargs="?", type=Path, default=dated, help="Default: askai-DATE-TIME.tar")

    def handle(self, *, file: Path, **options: Any) -> str:
        try:
            backups.save(file)
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from None
        return f"Saved {file}. It holds visitors' questions and the secret key: keep it private."
