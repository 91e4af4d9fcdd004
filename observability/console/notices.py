"""What the owner should know about the way that the site is running now."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import chain
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from chat.models import ChatLog, LinkCheck, Page
from chat.runtime import loop
from chat.turn import budget, saved_settings
from observability.alerts import conditions
from observability.console import links

RECENT = timedelta(days=1)


class Notice(NamedTuple):
    level: Literal["info", "warning"]
    headline: str
    advice: str
    """Markdown."""


def current(request: HttpRequest) -> Iterator[Notice]:
    config = loop.wait(saved_settings.current())
    settings = f"[RAG settings]({reverse('admin:chat_ragsettings_changelist')})"
    troubles = chain.from_iterable(conditions.survey(conditions.every()).values())
    yield from dict.fromkeys(_notice_of(request, trouble) for trouble in troubles)
    if budget.of_evaluations(config).is_spent():
        yield Notice(
            "info",
            "Today’s evaluation budget is spent.",
            "Evaluations, backtests and replays call no model until midnight UTC."
            f" Raise `evaluation_token_budget` in the {settings}.",
        )
    recent = ChatLog.objects.filter(scope=ChatLog.Scope.PRODUCTION, created_at__gte=timezone.now() - RECENT)
    if recent.filter(address_unreliable=True).exists():
        turns = reverse("admin:chat_chatlog_changelist", query={"address_unreliable": 1})
        yield Notice(
            "warning",
            "Visitors’ addresses are unreliable.",
            f"[Turns in the last day]({turns}) came through a proxy that is not trusted. Its visitors share"
            " one quota. If it is yours, add it to `ASKAI_TRUSTED_PROXIES`.",
        )
    if count := LinkCheck.objects.exclude(trouble="").count():
        dead = reverse("admin:chat_linkcheck_changelist")
        yield Notice(
            "warning",
            "A page’s link is dead." if count == 1 else f"The links to {count:,} pages are dead.",
            f"[Some citations]({dead}) would not open on your site.",
        )
    if not Page.objects.exists():
        yield Notice(
            "warning", "No page is indexed.", "Every question is declined. Run `askai ingest SOURCE`."
        )
    if not config.model_for("writer"):
        yield Notice(
            "info",
            "No model is set.",
            f"Answers are quotes from the site. Set `ASKAI_MODEL`, or `model` in the {settings}.",
        )


def _notice_of(request: HttpRequest, trouble: conditions.Trouble) -> Notice:
    leads_on = trouble.path != conditions.OVERVIEW and links.may_open(request, urlsplit(trouble.path).path)
    link = f" [Take a look]({trouble.path})." if leads_on else ""
    return Notice("warning", trouble.headline, trouble.advice + link)
