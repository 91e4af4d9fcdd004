from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from askai import accounts


class Command(BaseCommand):
    help = (
        "Gives the admin a new random password, makes the account active staff, and lifts login lockouts."
        " Makes the admin if there is none."
    )
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", nargs="?", default=accounts.ADMIN)

    def handle(self, *, username: str, **options: Any) -> str:
        if restored := accounts.restore(username):
            self.stderr.write(f"Gave {username} back this status: {', '.join(restored)}.")
        return f"username: {username}\npassword: {accounts.new_password(username)}"
