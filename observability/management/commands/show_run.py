from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from observability import document, lookup


class Command(BaseCommand):
    help = "Prints all that is known of one turn, with its recording and shadow pair, as JSON."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("trace_id")

    def handle(self, *, trace_id: str, **options: Any) -> None:
        try:
            turn = lookup.find_turn(trace_id)
        except lookup.NotFoundError as error:
            raise CommandError(error) from None
        self.stdout.write(document.as_text(document.build(turn)))
