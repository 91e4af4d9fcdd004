from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from chat.runtime import loop
from chat.turn import configuration


class Command(BaseCommand):
    help = "Shows the RAG settings, or sets some. Running servers follow within a second."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("changes", nargs="*", metavar="KEY=VALUE", help="KEY= restores the default")

    def handle(self, *, changes: list[str], **options: Any) -> None:
        try:
            values = configuration.parse(changes)
        except configuration.SettingError as error:
            raise CommandError(error) from None
        if values:
            configuration.save(**values)
        config = loop.wait(configuration.current())
        for name in values or configuration.FIELDS:
            value = getattr(config, name)
            self.stdout.write(f"{name}={str(value).lower() if isinstance(value, bool) else value}")
