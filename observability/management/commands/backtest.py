from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from chat.terminal import as_json, inert
from chat.turn import saved_settings
from observability.fixes import terminal
from observability.fixes.backtest import Backtest


class Command(BaseCommand):
    help = "Shows which recent real questions would now get another answer. It saves nothing."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="try a setting")
        terminal.add_backtest_options(parser)

    def handle(self, *, last: int, yes: bool, **options: Any) -> str:
        try:
            changes = saved_settings.parse(options["set"])
        except saved_settings.SettingError as error:
            raise CommandError(inert(str(error)), returncode=2) from None
        report = terminal.backtested(self, Backtest(settings=changes, last=last), go_ahead=yes)
        if options["json"]:
            return as_json(terminal.report_fields(report))
        return "\n".join(terminal.report_lines(report))
