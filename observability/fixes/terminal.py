"""What the commands `fix` and `backtest` share: asking before money is spent, and showing answers."""

import sys
import textwrap
from collections.abc import Iterator

import msgspec
from django.core.management import BaseCommand, CommandError, CommandParser

from chat.terminal import inert
from observability.fixes.backtest import LAST, Backtest, Report
from observability.fixes.trying import Reply


def add_backtest_options(parser: CommandParser) -> None:
    parser.add_argument("--last", type=int, default=LAST, metavar="N", help="how many questions to backtest")
    parser.add_argument("--yes", action="store_true", help="call the models without asking first")
    parser.add_argument("--json", action="store_true")


def backtested(command: BaseCommand, backtest: Backtest, *, go_ahead: bool) -> Report:
    """With nobody at a terminal to agree, no model is called."""
    if backtest.last < 1:
        raise CommandError("--last must be at least 1.", returncode=2)
    report = backtest.search()
    if not report.unasked:
        return report
    command.stderr.write(f"{report.summary} {report.cost}")
    if not go_ahead and sys.stdin.isatty():
        command.stderr.write("Go ahead? [y/N] ", ending="")
        go_ahead = sys.stdin.readline().strip().lower() in ("y", "yes")
    return backtest.ask_models(report) if go_ahead else report


def report_fields(report: Report) -> dict[str, object]:
    return {"changed": report.changed, **msgspec.to_builtins(report)}


def reply_lines(label: str, reply: Reply) -> Iterator[str]:
    yield f"  {label} ({reply.outcome}):"
    yield textwrap.indent(inert(reply.answer), "    ")
    yield from (f"    It failed on the way: {inert(failure)}" for failure in reply.failures)


def report_lines(report: Report) -> Iterator[str]:
    for change in (*report.changes, *report.failed):
        yield f"{change.trace_id}  {inert(change.question)}" + f"  (×{change.times_asked})" * (
            change.times_asked > 1
        )
        yield from reply_lines("Before", change.before)
        yield from reply_lines("After", change.after) if change.after else ()
        yield ""
    yield from (f"{c.trace_id}  {inert(c.question)}  (needs a model)" for c in report.unasked)
    yield report.summary
    if report.unasked:
        yield f"{report.cost} Add --yes to ask it."
