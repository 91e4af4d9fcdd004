from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from chat.models import ChatLog
from chat.pipeline.run import Outcome
from chat.runtime import loop
from chat.terminal import inert
from chat.turn import live, saved_settings, steps
from chat.turn.refusals import RefusalError
from chat.turn.request import TurnRequest


def _pages(log: ChatLog) -> list[str]:
    if log.outcome == Outcome.DECLINED and log.related:
        return ["Closest pages:", *(f"- {page['title']}: {page['url']}" for page in log.related)]
    return [f"[{number}] {page['title']}: {page['url']}" for number, page in enumerate(log.sources, 1)]


class Command(BaseCommand):
    help = "Answers one question in the terminal. The turn is logged as admin traffic."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("question")
        parser.add_argument("--thread", metavar="ID", help="continue this thread; a visitor's is forked")
        parser.add_argument("--page", metavar="URL", default="", help="ask as a visitor who is on this page")

    def handle(self, *, question: str, thread: str | None, page: str, **options: Any) -> None:
        try:
            request = TurnRequest(
                question, thread or "", staff="command", scope=ChatLog.Scope.ADMIN, page_url=page
            )
            loop.wait(live.load_local_models(loop.wait(saved_settings.current())))
            log = loop.wait(steps.take(request)).log
        except RefusalError as refusal:
            raise CommandError(refusal) from None
        if log.status != ChatLog.Status.COMPLETED:
            raise CommandError(f"The turn ended as {log.status}: {inert(log.error)} (trace {log.trace_id})")
        if page and not log.page_url:
            self.stderr.write(inert(f"--page was ignored: no indexed page is at {page}"))
        self.stdout.write(inert("\n".join([log.answer, "", *_pages(log)]).strip()))
        how = f"{log.outcome}, from the cache" if log.cached else log.outcome
        self.stdout.write(inert(f"\n{how} · trace {log.trace_id} · thread {request.thread_name}"))
