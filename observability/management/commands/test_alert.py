from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from observability.alerts import destinations
from observability.alerts.ledger import Message


class Command(BaseCommand):
    help = "Sends a test message to each URL in ASKAI_ALERT_URLS."
    requires_system_checks = ()

    def handle(self, **options: Any) -> None:
        if not (targets := destinations.configured()):
            raise CommandError("Set ASKAI_ALERT_URLS to one or more Apprise URLs, separated by spaces.")
        body = f"Nothing is wrong. Alerts will arrive here.\n{settings.ASKAI_PUBLIC_URL}/admin/"
        failed = 0
        for destination in targets:
            try:
                destination.send(Message("info", "Ask AI: This is a test.", body))
                self.stdout.write(f"{destination} took the message.")
            except destinations.DeliveryError as error:
                self.stderr.write(str(error))
                failed += 1
        if failed:
            raise CommandError(f"{failed} of {len(targets)} could not be sent.")
