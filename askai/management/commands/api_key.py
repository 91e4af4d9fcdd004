from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, CommandParser
from django.utils import timezone

from askai import accounts
from chat.models import ApiKey

Scope = ApiKey.Scope


class Command(BaseCommand):
    help = "Prints a new API key, which is shown only this once. With no name, lists the keys."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", nargs="?", help="labels the key's traffic")
        scope = parser.add_mutually_exclusive_group()
        scope.add_argument("--staff", action="store_true", help="it may do whatever its owner may")
        scope.add_argument("--sync", action="store_true", help="it may sync sources, and nothing else")
        parser.add_argument("--owner", metavar="USER", help="of a staff key; by default, a superuser")
        parser.add_argument("--daily-limit", type=int, metavar="N", help="questions in a UTC day")
        parser.add_argument("--revoke", action="store_true", help="revoke the key of this name")

    def handle(self, *, name: str | None, staff: bool, sync: bool, revoke: bool, **options: Any) -> None:
        owner, limit = options["owner"], options["daily_limit"]
        if owner and not staff:
            raise CommandError("--owner goes with --staff.")
        if name is None:
            if staff or sync or revoke or limit is not None:
                raise CommandError("Give the key's name.")
            self._list()
        elif revoke:
            if not ApiKey.in_force().filter(name=name).update(revoked_at=timezone.now()):
                raise CommandError(f"No key in force is called {name!r}. `askai api_key` lists them.")
            self.stderr.write(f"The key {name} is revoked.", str)
        else:
            key = ApiKey(name=name, scope=Scope.STAFF if staff else Scope.SYNC if sync else Scope.ASK)
            key.owner = accounts.active_staff(owner) if staff else None
            key.daily_limit = key.daily_limit if limit is None else limit
            self._issue(key)

    def _issue(self, key: ApiKey) -> None:
        try:
            key.full_clean(exclude=["owner", "digest", "revoked_at"])
        except ValidationError as error:
            raise CommandError(
                " ".join(f"{field}: {why[0]}" for field, why in error.message_dict.items())
            ) from None
        key.issue()
        self.stdout.write(key.secret)

    def _list(self) -> None:
        keys = ApiKey.in_force().select_related("owner").order_by("name")
        for key in keys:
            limit = "" if key.scope == Scope.SYNC else f"  {key.daily_limit:,} questions a day"
            owner = f" ({key.owner or 'no owner'})" if key.scope == Scope.STAFF else ""
            self.stdout.write(f"{key.name}  {key.scope}{owner}{limit}  made {key.created_at:%Y-%m-%d}")
        if not keys:
            self.stdout.write("No keys yet. Make one with `askai api_key NAME`.")
