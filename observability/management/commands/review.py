from collections.abc import Iterator
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.template.defaultfilters import pluralize
from django.utils.text import Truncator

from chat.terminal import as_json, inert
from observability.lookup import NotFoundError
from observability.review import clearing, filing, rechecks, signs
from observability.review.listing import Group, Listing

LINE_LENGTH = 200


class Command(BaseCommand):
    help = "Lists visitors' doubtful turns, grouped by meaning, with those that touch most visitors first."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--dismiss", metavar="ID", help="clear a group, as far as the list with this id showed it")
        add("--cleared", action="store_true", help="list what has been cleared, and why")
        add("--limit", type=int, default=25, metavar="N", help="how many groups to list: 25 by default")
        add("--json", action="store_true")

    def handle(self, *, dismiss: str | None, cleared: bool, limit: int, json: bool, **options: Any) -> str:
        if limit < 1:
            raise CommandError("--limit must be 1 or more.", returncode=2)
        filing.catch_up(wait=True)  # No worker need be running.
        if dismiss is not None:
            try:
                dismissed, later = clearing.dismiss(dismiss, by="command")
            except NotFoundError as error:
                raise CommandError(inert(str(error)), returncode=2) from None
            done = {"dismissed": dismissed, "still_open": later}
            return as_json(done) if json else clearing.summary(dismissed, later)
        rechecks.catch_up(wait=True)
        listing = Listing(cleared=cleared)
        numbers, waiting = list(listing.numbers()), signs.count_waiting()
        groups = listing.groups(numbers[:limit])
        if json:
            return as_json({"groups": groups, "total": len(numbers), "waiting": waiting})
        total = f"{len(groups):,} of {len(numbers):,} group{pluralize(len(numbers))}."
        lines = [*(line for group in groups for line in _lines(group)), total if groups else "No groups."]
        if waiting:
            lines.append(f"Turns that are still to be grouped: {waiting:,}.")
        return inert("\n".join(lines))


def _lines(group: Group) -> Iterator[str]:
    yield f"{group.id}  {_line(group.subject)}"
    reasons = ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in group.reasons.items())
    back = "; came back" if group.came_back else ""
    yield f"  {group.visitors:,} visitor{pluralize(group.visitors)}: {reasons}{back}"
    for turn in group.turns:
        yield f"  {turn.trace_id}  {_line(turn.question)}"
        if turn.note:
            yield f"    Note: {' '.join(turn.note.split())}"
        if turn.explanation:
            yield f"    {turn.explanation}"
    if more := group.turn_count - len(group.turns):
        yield f"  and {more:,} more"
    yield ""


def _line(text: str) -> str:
    return Truncator(" ".join(text.split())).chars(LINE_LENGTH)
