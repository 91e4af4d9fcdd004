import tarfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from askai import backups


class Command(BaseCommand):
    help = "Puts back the database and the secret key from a backup."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="Overwrite a database that is not empty.")

    def handle(self, *, file: Path, replace: bool, **options: Any) -> str:
        try:
            backups.restore(file, replace=replace)
        except (OSError, KeyError, tarfile.TarError) as error:
            raise CommandError(f"Cannot read {file} as a backup: {error}") from None
        return f"Restored {file}."
