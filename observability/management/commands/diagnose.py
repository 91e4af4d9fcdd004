from typing import Any

import msgspec
from django.core.management import BaseCommand, CommandError, CommandParser

from chat.terminal import inert
from observability import lookup
from observability.diagnosis.diagnose import diagnose
from observability.expectations import Expectation


class Command(BaseCommand):
    help = "Names the layer that made a turn's answer wrong, with the evidence and a next step."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("trace_id")
        parser.add_argument("--expect-page", default="", metavar="URL", help="the page that has the answer")
        parser.add_argument("--expect-text", default="", metavar="TEXT", help="a few of the site's own words")
        parser.add_argument("--json", action="store_true")

    def handle(self, *, trace_id: str, expect_page: str, expect_text: str, **options: Any) -> None:
        try:
            log = lookup.find_turn(trace_id)
        except LookupError as error:
            raise CommandError(inert(str(error)), returncode=2) from None
        found = diagnose(log, Expectation(expect_page, expect_text))
        if options["json"]:
            self.stdout.write(msgspec.json.format(msgspec.json.encode(found)).decode())
            return
        facts = [f"  [{finding.layer}] {' '.join(finding.fact.split())}" for finding in found.evidence]
        self.stdout.write(inert("\n".join((f"cause: {found.cause}", *facts, f"next: {found.next_step}"))))
