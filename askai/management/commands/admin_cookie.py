from typing import Any

from django.core.management import BaseCommand

from askai import accounts


class Command(BaseCommand):
    help = "Prints a staff cookie for curl. It lasts an hour."
    requires_system_checks = []

    def handle(self, **options: Any) -> str:
        return accounts.staff_cookie()
