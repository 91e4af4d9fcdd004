"""`askai ingest`: sync one folder, git repository, sitemap or site."""

import gc
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from chat.corpus import links, profile
from chat.corpus.errors import SourceError
from chat.corpus.index import rebuilding, vectors
from chat.corpus.ingest import schedule, sync
from chat.corpus.ingest.readers import left_out
from chat.corpus.ingest.readers.entries import IN_PART, Found, Gap
from chat.corpus.sources import Source
from chat.providers.errors import ProviderError
from chat.terminal import inert

DEAD_LINKS_SHOWN = 20


class Command(BaseCommand):
    help = "Sync a folder, a git repository, a sitemap or a site. Options are kept for later syncs."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "source",
            metavar="SOURCE",
            help="a folder, the URL of a site or its sitemap, or a git URL[#BRANCH:FOLDER]",
        )
        parser.add_argument("--base-url", metavar="URL", help="the folder's own URL, path included")
        parser.add_argument(
            "--url-pattern", metavar="P", help="a page's path below that URL: /{year}/{slug}/"
        )
        parser.add_argument("--include", metavar="GLOB", action="append", help="read only these paths")
        parser.add_argument("--exclude", metavar="GLOB", action="append", help="leave out these paths")
        parser.add_argument("--dry-run", action="store_true", help="print each page's URL and change nothing")
        parser.add_argument("--no-wait", action="store_true", help="leave vectors and rebuilds to the worker")

    def handle(self, *args: Any, source: str, dry_run: bool, no_wait: bool, **options: Any) -> None:
        try:
            chosen = Source.at(
                source, *(options[o] for o in ("base_url", "url_pattern", "include", "exclude"))
            )
            self.preview(chosen) if dry_run else self.sync(chosen, no_wait)
        except SourceError as error:
            raise CommandError(inert(str(error))) from None
        if not dry_run and not no_wait:
            self.rebuild(chosen)
            self.embed()

    def preview(self, source: Source) -> None:
        found = 0
        for entry in sync.preview(source):
            if isinstance(entry, Found):
                found += 1
                self.stdout.write(inert(f"{entry.location} → {entry.url}"))
            elif isinstance(entry, Gap):
                self.stderr.write(inert(entry.reason))
            else:
                verdict = (
                    "Cannot read" if entry.is_error else "Note on" if IN_PART in entry.reason else "Skipped"
                )
                self.stderr.write(inert(f"{verdict} {entry.label}: {entry.reason}"))
        if not found:
            raise SourceError(f"no page to index in {source.location}")

    def sync(self, source: Source, no_wait: bool) -> None:
        gc.set_threshold(50_000)  # Parsing makes millions of short-lived objects, and few cycles.
        with _bar() as bar:
            task = bar.add_task("Reading pages", total=None)
            report = sync.sync_source(source, lambda pages: bar.update(task, completed=pages))
        for page in report.errors:
            self.stderr.write(inert(f"Cannot read {page.location}: {page.reason}"))
        for gap in report.gaps:
            self.stderr.write(inert(f"Incomplete, so pages that were not reached are kept: {gap}"))
        self.stdout.write(str(report))
        if lines := list(left_out.summary(page for page in report.omitted if not page.is_error)):
            self.stdout.write("Left out (--dry-run and the admin list more):")
            for line in lines:
                self.stdout.write(inert(f"  {line}"))
        self.check_links(source, no_wait)
        if example := source.pages.order_by("-pk").first():
            self.stdout.write(inert(f"Read as {source.generator}. Check that this opens: {example.url}"))
            if f"{source.own_path}/" in example.url:
                self.stdout.write("Ask AI shows these pages itself. To cite your own site, add --base-url.")
            name = profile.stored().name
            self.stdout.write(
                inert(f"The site's name was read as “{name}”. The setting site_name overrides it.")
            )

    def check_links(self, source: Source, no_wait: bool) -> None:
        with _bar() as bar:
            bar.add_task("Checking links", total=None)
            sync.check_links(source, hurried=no_wait)
        if summary := links.summary(source):
            self.stdout.write(inert(f"Citations: {summary}"))
        for line in links.dead(source, DEAD_LINKS_SHOWN):
            self.stderr.write(inert(f"Dead link: {line}"))

    def rebuild(self, just_read: Source) -> None:
        others = Source.outdated().exclude(pk=just_read.pk)
        if others or rebuilding.pending():
            self.stdout.write("Rebuilding what an earlier version indexed. Searches go on meanwhile.")
            schedule.resync(others)
            rebuilding.rebuild()

    def embed(self) -> None:
        done, total = vectors.coverage()
        if reason := vectors.mismatch():
            self.stdout.write(f"Keyword search is ready. The vectors are left to the server: {reason}")
            return
        if done < total:
            self.stdout.write(f"Keyword search is ready. Embedding {total - done:,} passages.")
            self.stdout.flush()
        try:
            with _bar() as bar:
                task = bar.add_task("Embedding", total=None)
                vectors.fill(lambda done, total: bar.update(task, completed=done, total=total))
        except ProviderError as error:
            self.stderr.write(f"Embedding failed, so search uses keywords until it succeeds: {error}")


def _bar() -> Progress:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
