import shlex
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from chat.models import ChatLog
from chat.terminal import as_json, inert
from observability import investigations, lookup
from observability.diagnosis.report import Action, Diagnosis
from observability.expectations import Expectation

EXCERPT = 200


class Command(BaseCommand):
    help = "Names what made a turn's answer wrong, and offers the five passages likeliest to be right."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("trace_id")
        right = parser.add_mutually_exclusive_group()
        right.add_argument("--pick", type=int, metavar="N", help="the right one of the passages last offered")
        right.add_argument("--expect-page", default="", metavar="URL", help="the page that has the answer")
        parser.add_argument("--expect-text", default="", metavar="TEXT", help="a few of the site's own words")
        parser.add_argument("--search", default="", metavar="WORDS", help="offer passages for other words")
        parser.add_argument("--json", action="store_true")

    def handle(self, *, trace_id: str, pick: int | None, expect_page: str, **options: Any) -> None:
        try:
            log = lookup.find_turn(trace_id)
        except LookupError as error:
            raise CommandError(inert(str(error)), returncode=2) from None
        expected = Expectation(expect_page) if pick is None else _picked(log, pick)
        found = investigations.diagnose_now(
            log, replace(expected, text=options["expect_text"], search=options["search"])
        )
        if options["json"]:
            self.stdout.write(as_json(found))
        else:
            self.stdout.write(inert("\n".join(_lines(found, log))))


def _picked(log: ChatLog, number: int) -> Expectation:
    offered = investigations.last_offered(log)
    if not 1 <= number <= len(offered):
        why = (
            f"takes 1 to {len(offered)}" if offered else "needs passages: diagnose the turn without it first"
        )
        raise CommandError(f"--pick {why}.", returncode=2)
    return Expectation.of(offered[number - 1])


def _lines(found: Diagnosis, log: ChatLog) -> Iterator[str]:
    yield f"cause: {found.cause}"
    yield from (f"  [{finding.layer}] {' '.join(finding.fact.split())}" for finding in found.evidence)
    if found.passages:
        yield "likeliest passages, for --pick N (or --search WORDS for others):"
    for number, hit in enumerate(found.passages, 1):
        yield f"  {number}. {' › '.join((hit.page.title, *hit.headings))}"
        yield textwrap.indent(f"{hit.url}\n{' '.join(hit.text.split())[:EXCERPT]}", " " * 5)
    yield f"next: {found.next_step}"
    commands = {
        Action.PICK: ["diagnose", found.trace_id, "--pick", "N"],
        Action.FIX: ["fix", found.trace_id, *(["--page", found.page] if found.page else [])],
        Action.REPLAY: ["replay_thread", log.thread_id.hex, "--turn", found.trace_id, "--live"],
        Action.DOCTOR: ["doctor"],
    }
    if found.action in commands:
        yield f"  askai {shlex.join(commands[found.action])}"
