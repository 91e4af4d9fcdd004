from collections.abc import Iterator
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from observability import lookup
from observability.erasure import Erasure, erase
from observability.export import outbox


class Command(BaseCommand):
    help = "Erases a thread with every copy in the database, and lists what remains elsewhere."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("thread", metavar="ID", help="a thread's id or key")
        parser.add_argument("--dry-run", action="store_true", help="show what would go, and erase nothing")

    def handle(self, *, thread: str, dry_run: bool, **options: Any) -> str:
        try:
            erasure = erase(lookup.find_thread(thread), dry_run=dry_run)
        except lookup.NotFoundError as error:
            raise CommandError(error) from None
        return "\n".join(["Would erase:" if dry_run else "Erased:", *_gone(erasure), "", *_left(erasure)])


def _gone(erasure: Erasure) -> Iterator[str]:
    yield from (f"  {name}: {count:,}" for name, count in sorted(erasure.deleted.items()))
    if erasure.overwritten:
        yield f"  its answers, where the cache served them to others: {erasure.overwritten:,}"


def _left(erasure: Erasure) -> Iterator[str]:
    if erasure.fixes:
        yield "Remains in fixes, which keep the wording of a question that their authors adopted:"
        yield from (f"  fix {fix} (askai fixes --undo {fix} forgets it)" for fix in erasure.fixes)
    yield "Remains in Langfuse" + (":" if outbox.enabled() else ", if export was on at the time:")
    yield from (f"  session {key}" for key in erasure.sessions)
    yield from (f"  trace {trace_id}" for trace_id in erasure.traces)
    yield from (f"  trace {trace_id} (another visitor's cache hit)" for trace_id in erasure.traces_of_others)
    yield "Remains in files:"
    yield f"  backups made since {erasure.began:%Y-%m-%d %H:%M} UTC; run this again after restoring one"
    yield "  datasets, evaluation reports and run documents that were saved since then"
