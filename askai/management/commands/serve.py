from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection

from askai import accounts, health, home
from askai.embedded.keeper import lock_alone
from askai.supervisor import Supervisor
from askai.web import listening
from chat.corpus.sources import SAMPLE
from chat.models import Page

INGEST_OPTIONS = ("--base-url", "--url-pattern", "--include", "--exclude")


class Command(BaseCommand):
    help = "Runs the whole product, and indexes SOURCE if one is given."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("source", nargs="?", metavar="SOURCE", help="A folder, a sitemap or a site.")
        for option in INGEST_OPTIONS:
            parser.add_argument(option, action="append", default=[], help="As for `ingest`.")
        listening.add_arguments(parser)
        parser.add_argument(
            "--processes", type=int, default=1, help="Web processes. One for each core at most."
        )

    def handle(self, *, source: str | None, host: str, port: int, processes: int, **options: Any) -> None:
        passed = [f"{o}={value}" for o in INGEST_OPTIONS for value in options[o[2:].replace("-", "_")]]
        if passed and not source:
            raise CommandError(f"{passed[0]} describes a SOURCE, and none was given.")
        if processes < 1:
            raise CommandError("--processes must be at least 1.")
        if not lock_alone(lock := listening.address_lock()):
            raise CommandError(
                f"Ask AI is already serving the data folder {settings.ASKAI_HOME}, at {home.bound_url()}."
                " Stop it first, or set ASKAI_HOME to another folder for a second site."
            )
        # The lock goes first, so that the next server can start while this one's streams finish.
        with Supervisor(listening.listen(host, port, save=True), processes) as family, lock:
            self.index(family, source, passed)
            connection.close()
            family.run("embed")  # If it fails, the worker goes on trying.
            family.wait()

    def index(self, family: Supervisor, source: str | None, options: list[str]) -> None:
        """Not ready until the pages are in, except that an indexed site answers while it is crawled again."""
        had_content = Page.objects.exclude(source__location=SAMPLE).exists()
        with nullcontext() if had_content and "://" in (source or "") else health.indexing():
            family.start_web()
            synced = family.run(*(["ingest", "--no-wait", *options, "--", source] if source else ["sample"]))
            if not synced and not had_content:
                raise CommandError("Nothing could be indexed, so there is nothing to serve.")
            if not synced:
                self.say("Serving what was indexed before.")
            family.start_workers()
            self.announce()

    def announce(self) -> None:
        url = settings.ASKAI_PUBLIC_URL
        lines = ["", "Ask AI is ready. Ctrl-C stops it.", f"  Chat   {url}/", f"  Admin  {url}/admin/"]
        if accounts.has_admin():
            lines.append("         Lost the password? Run `askai admin_password`.")
        else:
            lines.append(f"         username: {accounts.ADMIN}")
            lines.append(f"         password: {accounts.new_password()}  (shown only this once)")
        lines.append(f"  Data   {settings.ASKAI_HOME}")
        if Page.objects.filter(source__location=SAMPLE).exists():
            lines.append("This is the sample blog. `askai ingest FOLDER_OR_URL` replaces it with your site.")
        elif not Page.objects.exists():
            lines.append(
                "No page is indexed. Add a source in the admin, or run `askai ingest FOLDER_OR_URL`."
            )
        self.say("\n".join([*lines, ""]))

    def say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()
