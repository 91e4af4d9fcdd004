"""`askai sources`: list the sources, or remove one."""

from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from chat.corpus import repositories
from chat.corpus.ingest import sync
from chat.corpus.sources import Source
from chat.terminal import inert


class Command(BaseCommand):
    help = "List the indexed sources, or remove one with its pages."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--remove", metavar="NAME", help="the source's name, as listed, or its location")

    def handle(self, *args: Any, remove: str | None, **options: Any) -> None:
        sources = list(Source.objects.order_by("name"))
        if remove is not None:
            remove = repositories.parse(remove).location if repositories.is_git(remove) else remove
            source = next((s for s in sources if remove in (s.name, s.location)), None)
            if source is None:
                names = ", ".join(s.name for s in sources) or "none"
                raise CommandError(f"no source is named {remove!r}; the sources are: {names}")
            self.stdout.write(f"Removed {source.name} and its {sync.remove_source(source):,} pages.")
            return
        for source in sources:
            self.describe(source)
        if not sources:
            self.stdout.write("No sources yet. Add one with `askai ingest FOLDER_OR_URL`.")

    def describe(self, source: Source) -> None:
        synced = f"synced {source.synced_at:%Y-%m-%d %H:%M} UTC" if source.synced_at else "not synced yet"
        published = f" → {source.base_url}" if source.base_url else ""
        self.stdout.write(
            f"{source.name}  {source.pages.count():,} pages  {source.location}{published}  {synced}"
        )
        if source.error:
            self.stdout.write(inert(f"  {source.error}"))
        for page in source.omissions.filter(is_error=True):
            self.stdout.write(inert(f"  cannot read {page.location}: {page.reason}"))
