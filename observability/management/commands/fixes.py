import getpass
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from chat.terminal import as_json, inert
from observability.fixes import cases, saving
from observability.fixes.remedies import Remedy
from observability.lookup import NotFoundError
from observability.models import Fix


class Command(BaseCommand):
    help = "Lists the fixes and whether each still holds, or takes one back."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        one = parser.add_mutually_exclusive_group()
        one.add_argument("--undo", type=int, metavar="ID", help="take this fix back")
        one.add_argument("--confirm", type=int, metavar="ID", help="this written answer is still right")
        one.add_argument("--json", action="store_true")

    def handle(self, *, undo: int | None, confirm: int | None, **options: Any) -> str:
        try:
            if undo is not None:
                undone = Remedy.of(saving.undo(undo, by=getpass.getuser()))
                return f"Undid fix {undo}: {inert(undone.description)}"
            if confirm is not None:
                return f"{saving.confirm(confirm)} now rests on its pages as they are today."
        except NotFoundError as error:
            raise CommandError(error, returncode=2) from None
        cases.check_due(wait=True)
        if options["json"]:
            return as_json({"fixes": [_fields(fix) for fix in Fix.in_force()]})
        return inert("\n".join(map(_described, Fix.in_force()))) or "No fix is in force."


def _fields(fix: Fix) -> dict[str, object]:
    remedy = Remedy.of(fix)
    facts = {
        name: getattr(fix, name) for name in ("id", "state", "problem", "author", "created_at", "checked_at")
    }
    return facts | {
        "kind": remedy.kind,
        "description": remedy.description,
        "trace_id": fix.trace_id.hex,
        "remedy": remedy,
    }


def _described(fix: Fix) -> str:
    remedy = Remedy.of(fix)
    lines = [f"For: {remedy.wording}", f"By {fix.author}, {fix.created_at:%Y-%m-%d %H:%M} UTC", fix.problem]
    return "\n    ".join(
        filter(None, (f"{fix.pk}  {fix.get_state_display().lower()}  {remedy.description}", *lines))
    )
