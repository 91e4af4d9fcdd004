"""The URLs of `ASKAI_ALERT_URLS`. They hold secrets, so none is ever stored, shown or logged."""

import dataclasses
import json
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from django.conf import settings
from django.utils.crypto import salted_hmac

from observability.alerts.ledger import Message

COURIER = Path(__file__).with_name("courier.py")
SEND_SECONDS = 60


class DeliveryError(Exception):
    """Its text is safe to show."""


@dataclass(frozen=True, slots=True)
class Destination:
    place: int
    url: str = field(repr=False)

    def __str__(self) -> str:
        scheme = re.match(r"[a-z0-9]{1,20}://", self.url)
        return f"Alert URL {self.place}" + (f" ({scheme[0]})" if scheme else "")

    @property
    def key(self) -> str:
        """What the ledger knows it by."""
        return salted_hmac("alert URL", self.url, algorithm="sha256").hexdigest()[:16]

    def check(self) -> None:
        """Raises `DeliveryError` if Apprise cannot read the URL. Nothing is sent."""
        self._run({})

    def send(self, message: Message) -> None:
        """Raises `DeliveryError`."""
        self._run(dataclasses.asdict(message))

    def _run(self, message: dict[str, str]) -> None:
        try:
            courier = subprocess.run(
                [sys.executable, "-P", COURIER],
                input=json.dumps([self.url, message]),
                capture_output=True,
                text=True,
                timeout=SEND_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise DeliveryError(f"{self} did not answer within {SEND_SECONDS} seconds.") from None
        if courier.returncode:
            raise DeliveryError(f"{self} {courier.stdout.strip() or 'made Apprise fail'}.")


def configured() -> list[Destination]:
    urls = dict.fromkeys(settings.ASKAI_ALERT_URLS)
    return [Destination(place, url) for place, url in enumerate(urls, 1)]
