"""The home page: how the site has been doing."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils import dateformat

from chat.models import ChatLog
from chat.runtime import loop
from chat.turn import budget, saved_settings
from observability import extensions
from observability.console import costs, notices, plots, traffic
from observability.console.formats import compact, duration, percent
from observability.console.traffic import ENDINGS, PERIODS, Figures, Period

LATEST_SHOWN = 8
COUNTED = {
    "volume": "",
    "latency": "&kind=miss&status__exact=completed&o=-2",
    "hits": "&kind=hit",
    "tokens": "&kind=tokens",
    "failures": "&kind=provider",
}
"""What narrows a period's runs to those behind each figure, for its total and for its bars."""


def context(request: HttpRequest) -> dict[str, Any]:
    scope = _chosen(request, "scope", ChatLog.Scope.values, ChatLog.Scope.PRODUCTION)
    period = PERIODS[_chosen(request, "period", list(PERIODS), "week")]
    total, slices = traffic.measure(scope, period)
    since, config = next(iter(slices)), loop.wait(saved_settings.current())
    runs_url = _runs_url(scope, since)
    backlogs = extensions.backlogs.allowed(request.user.has_perm)
    return {
        "notices": list(notices.current(request)),
        "scope": scope,
        "scopes": ChatLog.Scope.choices,
        "period": period,
        "periods": PERIODS,
        "total": total,
        "bill": costs.spent(scope, since, total.tokens),
        "saved": costs.saved(scope, since),
        "budgets": {"Visitors": budget.of_visitors(config), "Evaluation": budget.of_evaluations(config)},
        "endings": [
            (name, count, f"{runs_url}&{_ended_as(name)}")
            for name, count in zip(ENDINGS, total.endings, strict=True)
            if count
        ],
        "runs_urls": {figure: runs_url + query for figure, query in COUNTED.items()},
        "plots": _plots(scope, period, slices),
        "latest": ChatLog.objects.filter(scope=scope).order_by("-created_at")[:LATEST_SHOWN],
        "backlogs": {name: backlog for name, read in backlogs.items() if (backlog := read())},
    }


def _chosen(request: HttpRequest, name: str, choices: Sequence[str], default: str) -> str:
    return request.GET[name] if request.GET.get(name) in choices else default


def _ended_as(ending: str) -> str:
    is_status = ending in ChatLog.Status.values
    return f"status__exact={ending}" if is_status else f"status__exact=completed&outcome__exact={ending}"


def _runs_url(scope: str, since: datetime, until: datetime | None = None) -> str:
    query = {"scope__exact": scope, "created_at__gte": since, "created_at__lt": until}
    return reverse("admin:chat_chatlog_changelist", query={k: str(v) for k, v in query.items() if v})


def _plots(scope: str, period: Period, slices: dict[datetime, Figures]) -> dict[str, plots.Plot]:
    def values(
        figure: str, read: Callable[[Figures], Sequence[float | None]]
    ) -> dict[plots.Slot, Sequence[float | None]]:
        return {
            plots.Slot(
                dateformat.format(start, period.label_format),
                _runs_url(scope, start, start + period.step) + COUNTED[figure],
            ): read(figures)
            for start, figures in slices.items()
        }

    endings = values("volume", lambda f: f.endings)
    latencies = values("latency", lambda f: (f.median_ms, f.p95_ms))
    hits = values("hits", lambda f: [f.hit_percent])
    tokens = values("tokens", lambda f: (f.input_tokens, f.output_tokens))
    failures = values("failures", lambda f: [f.provider_failures])
    return {
        "volume": plots.bars("Questions by outcome", ENDINGS, endings, compact),
        "latency": plots.bars(
            "Latency, without cache hits", ["median", "p95"], latencies, duration, stacked=False
        ),
        "hits": plots.bars("Cache hits", ["cached"], hits, percent),
        "tokens": plots.bars("Tokens", ["input", "output"], tokens, compact),
        "failures": plots.bars("Provider failures", ["failed"], failures, compact),
    }
