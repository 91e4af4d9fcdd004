from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from chat.runtime import loop
from chat.terminal import inert
from chat.turn import saved_settings


class Command(BaseCommand):
    help = "Shows the RAG settings, or sets some. Running servers follow within a second."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("changes", nargs="*", metavar="KEY=VALUE", help="KEY= restores the default")
        parser.add_argument("--explain", action="store_true", help="list each default, and what it is for")

    def handle(self, *, changes: list[str], explain: bool, **options: Any) -> None:
        try:
            values = saved_settings.parse(changes)
        except saved_settings.SettingError as error:
            raise CommandError(error) from None
        if values:
            saved_settings.save(**values)
        config = loop.wait(saved_settings.current())
        for name in values or saved_settings.FIELDS:
            self.stdout.write(_explained(name) if explain else f"{name}={_shown(getattr(config, name))}")


def _shown(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else inert(str(value))


def _explained(name: str) -> str:
    """A row of the table in docs/settings.md."""
    field = saved_settings.FIELDS[name]
    return f"| `{name}` | {_shown(field.default)} | {field.metadata['about']} |"
