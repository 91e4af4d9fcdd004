import textwrap
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from chat.models import ChatLog, Thread
from chat.terminal import as_json, inert
from chat.turn import saved_settings
from observability import lookup
from observability.replay.turns import REPORT_VERSION, Changes, Replay, Verdict, replay

DIFFERS, CANNOT_REPLAY = 1, 2


class Command(BaseCommand):
    help = (
        "Replays each turn of a thread with its history as it stood."
        " Exits with 1 if an answer differs, and 2 if one cannot be replayed."
    )
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("thread_id", help="the id that the client used, or the thread's key")
        parser.add_argument("--turn", metavar="TRACE_ID", help="only this turn")
        parser.add_argument("--live", action="store_true", help="use today's index and models")
        parser.add_argument("--without", choices=["history"], help="leave this input out")
        parser.add_argument(
            "--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting"
        )
        parser.add_argument("--json", action="store_true")

    def handle(
        self, *, thread_id: str, turn: str | None, live: bool, without: str | None, **options: Any
    ) -> None:
        try:
            changes = Changes(live, without == "history", saved_settings.parse(options["set"]))
            thread, logs = _turns(thread_id, turn)
        except (LookupError, saved_settings.SettingError) as error:
            raise CommandError(inert(str(error)), returncode=CANNOT_REPLAY) from None
        replays = [replay(log, changes) for log in logs]
        if options["json"]:
            report = {
                "version": REPORT_VERSION,
                "thread": thread.pk.hex,
                "changes": changes,
                "turns": replays,
            }
            self.stdout.write(as_json(report))
        else:
            self.stdout.write(inert("\n\n".join(_shown(number, r) for number, r in enumerate(replays, 1))))
        verdicts = {one.verdict for one in replays} - {Verdict.SKIPPED}
        if not verdicts or verdicts & {Verdict.DIVERGED, Verdict.UNAVAILABLE}:
            raise CommandError("Not every turn could be replayed.", returncode=CANNOT_REPLAY)
        if Verdict.DIFFERS in verdicts:
            raise SystemExit(DIFFERS)


def _turns(thread_id: str, trace_id: str | None) -> tuple[Thread, list[ChatLog]]:
    if trace_id is None:
        thread = lookup.find_thread(thread_id)
        return thread, list(thread.turns.order_by("created_at"))
    log = lookup.find_turn(trace_id)
    if not lookup.threads_called(thread_id).filter(pk=log.thread_id).exists():
        raise LookupError(f"Turn {log.trace_id} is not in that thread. It is in {log.thread.pk.hex}.")
    return log.thread, [log]


def _shown(number: int, one: Replay) -> str:
    lines = [f"> {' '.join(one.question.split())[:200]}", *one.notes]
    if one.live_calls:
        lines.append(f"Live calls: {', '.join(one.live_calls)}.")
    if one.divergence:
        lines += [f"First divergence, at {one.divergence.call}: {one.divergence.reason}", one.divergence.diff]
    if one.outcome not in ("", one.recorded_outcome):
        lines.append(f"Outcome: {one.recorded_outcome} then, {one.outcome} now.")
    body = textwrap.indent("\n".join(filter(None, (*lines, one.diff))), "   ")
    return f"{number}. {one.verdict}  {one.trace_id}\n{body}"
