from typing import Any

from django.core.management import BaseCommand, CommandError

from askai import doctor
from chat.terminal import inert


class Command(BaseCommand):
    help = "Tries each service and model once, and shows the real error."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        failed: list[str] = []
        for name, check in doctor.CHECKS.items():
            if "Postgres" in failed and name in doctor.NEED_POSTGRES:
                self.show("skipped", name, "needs Postgres")
                continue
            try:
                self.show(self.style.SUCCESS("ok     "), name, check())
            except Exception as error:  # Whatever went wrong is what the owner came to see.
                failed.append(name)
                self.show(self.style.ERROR("FAILED "), name, f"{type(error).__name__}: {error}")
        if failed:
            raise CommandError(f"Not working: {', '.join(failed)}.")

    def show(self, verdict: str, name: str, finding: str) -> None:
        self.stdout.write(f"{verdict} {name:<16} {inert(' '.join(finding.split()))}")
        self.stdout.flush()
