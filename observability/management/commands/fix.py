import getpass
import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import msgspec
from django.core.management import BaseCommand, CommandError, CommandParser

from chat.corpus.ingest import schedule
from chat.models import ChatLog, Source
from chat.terminal import as_json, inert
from observability import lookup
from observability.fixes import entry, saving, terminal, trying
from observability.fixes.backtest import Backtest
from observability.fixes.remedies import Kind, Remedy
from observability.fixes.trying import Attempt, Reply
from observability.replay import subject
from observability.replay.subject import Subject

_FLAGS = {kind: "--set" if kind is Kind.SETTING else f"--{kind}" for kind in Kind}


class Command(BaseCommand):
    help = "Tries the remedies that fit a wrong answer or, given one, shows what it changes and saves it."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("trace_id")
        one = parser.add_mutually_exclusive_group()
        one.add_argument("--page", metavar="URL", help="answer this question from this page, or URL#section")
        one.add_argument("--answer", metavar="TEXT", help="reply to this question with this Markdown")
        one.add_argument("--synonym", metavar="A=B", help="read the visitors' word A as the site's word B")
        one.add_argument("--exclude", metavar="URL", help="never use this page, URL#section or URL/*")
        one.add_argument("--set", dest="setting", metavar="KEY=VALUE", help="change a setting")
        one.add_argument("--evict", action="store_const", const="", help="evict the cached answer")
        one.add_argument("--sync", action="store_const", const="", help="sync the sources now")
        parser.add_argument("--link", action="append", default=[], metavar="URL", help="a source of --answer")
        parser.add_argument("--question", default="", metavar="TEXT", help="your own wording of the question")
        parser.add_argument("--dry-run", action="store_true", help="save nothing")
        terminal.add_backtest_options(parser)

    def handle(self, *, trace_id: str, question: str, link: list[str], **options: Any) -> str:
        kind = next((kind for kind in Kind if options[kind] is not None), None)
        if (link and kind is not Kind.ANSWER) or (question and not kind):
            raise CommandError("--link goes with --answer, and --question with any remedy.", returncode=2)
        try:
            turn = subject.load(lookup.find_turn(trace_id))
            remedy = entry.read(kind, options[kind], turn.input, question, link) if kind else None
        except (lookup.NotFoundError, entry.RemedyError) as error:
            raise CommandError(inert(str(error)), returncode=2) from None
        if remedy:
            return self._apply(turn, remedy, options)
        attempts = trying.all_that_fit(turn.log)
        if options["json"]:
            remedies = [_fields(tried) | {"command": _command(turn.log, tried.remedy)} for tried in attempts]
            return as_json(_about(turn.log) | {"remedies": remedies})
        return "\n".join(_offered(turn.log, attempts))

    def _apply(self, turn: Subject, remedy: Remedy, options: dict[str, Any]) -> str:
        tried = trying.attempt(turn, remedy)
        report = terminal.backtested(self, Backtest(remedy, last=options["last"]), go_ahead=options["yes"])
        if remedy.kind is Kind.SYNC and not options["dry_run"]:
            schedule.resync(Source.objects.all())
            tried = replace(trying.attempt(turn, replace(remedy, kind=Kind.EVICT)), remedy=remedy)
        fix = None if options["dry_run"] else saving.save(turn, tried, by=getpass.getuser())
        if options["json"]:
            saved = {"id": fix.pk if fix else None, "wording": remedy.wording, "notice": saving.ADOPTION}
            backtest = {"backtest": terminal.report_fields(report)}
            return as_json(saved | _about(turn.log) | _fields(tried) | backtest)
        ending = (
            f"Saved as fix {fix.pk}. To take it back: askai fixes --undo {fix.pk}" if fix else "Not saved."
        )
        kept = f"Question: {inert(remedy.wording)}\n{saving.ADOPTION} --question words it your way."
        return "\n".join((*_shown(tried), "", *terminal.report_lines(report), "", kept, ending))


def _about(log: ChatLog) -> dict[str, object]:
    return {"trace_id": log.trace_id, "question": log.question, "received": Reply.received(log)}


def _fields(tried: Attempt) -> dict[str, object]:
    remedy, reply = tried.remedy, msgspec.to_builtins(tried.reply) or {}
    return {
        "kind": remedy.kind,
        "value": remedy.value,
        "description": remedy.description,
        "note": tried.note,
        **reply,
    }


def _command(log: ChatLog, remedy: Remedy) -> str:
    return shlex.join(filter(None, ("askai", "fix", log.trace_id, _FLAGS[remedy.kind], remedy.value)))


def _shown(tried: Attempt) -> Iterator[str]:
    yield inert(tried.remedy.description)
    yield from terminal.reply_lines("It gives", tried.reply) if tried.reply else ()
    yield from [f"  {inert(tried.note)}"] if tried.note else ()


def _offered(log: ChatLog, attempts: list[Attempt]) -> Iterator[str]:
    yield inert(log.question)
    yield from terminal.reply_lines("The visitor received", Reply.received(log))
    for tried in attempts:
        yield ""
        yield from _shown(tried)
        yield f"  To backtest and save it: {inert(_command(log, tried.remedy))}"
    yield ""
    yield ("If none is right" if attempts else "No remedy that was tried gives another answer. To go on") + (
        ", name the page with --page, add a --synonym, or write the --answer. Nothing was saved."
    )
