"""The list of runs, the page of one run, and that page's buttons."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import URLPattern, path, reverse
from django.utils.formats import localize
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from chat.models import ApiKey, ChatLog
from chat.pipeline.run import Outcome
from observability import cached
from observability.admin.readonly import RecordAdmin
from observability.console import formats, reports, run_page, search


class TraitFilter(admin.SimpleListFilter):
    title = parameter_name = "kind"
    TRAITS = {
        "hit": ("Cache hit", Q(cache_entry__isnull=False)),
        "miss": ("Not from the cache", Q(cache_entry__isnull=True)),
        "follow-up": ("Follow-up", Q(position__gt=1)),
        "tokens": ("Used tokens", Q(input_tokens__gt=0) | Q(output_tokens__gt=0)),
        "provider": ("A provider failed", Q(provider_failures__gt=0)),
        "trouble": ("Degraded or failed", Q(outcome=Outcome.DEGRADED) | Q(status=ChatLog.Status.FAILED)),
    }

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(name, label) for name, (label, _) in self.TRAITS.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[ChatLog]) -> QuerySet[ChatLog]:
        _, condition = self.TRAITS.get(self.value() or "", ("", Q()))
        return queryset.filter(condition)


class KeyFilter(admin.SimpleListFilter):
    title, parameter_name = "API key", "key"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        keys = ApiKey.objects.exclude(scope=ApiKey.Scope.SYNC).order_by("name").distinct("name")
        return [(key.name, key.name) for key in keys]

    def queryset(self, request: HttpRequest, queryset: QuerySet[ChatLog]) -> QuerySet[ChatLog]:
        return queryset.filter(visitor=ApiKey(name=name).visitor) if (name := self.value()) else queryset


@admin.register(ChatLog)
class ChatLogAdmin(RecordAdmin[ChatLog]):
    page_template = "admin/console/run.html"
    list_display = ["exchange", "result", "took", "tokens", "asked"]
    list_display_links = None
    list_filter = ["scope", "outcome", "status", TraitFilter, KeyFilter, "created_at"]
    guarded_fields = ["error"]
    search_fields = ["question"]
    search_help_text = search.HELP

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[ChatLog], search_term: str
    ) -> tuple[QuerySet[ChatLog], bool]:
        return queryset.filter(search.matching(search_term)) if search_term else queryset, False

    @admin.display(description="Question")
    def exchange(self, turn: ChatLog) -> str:
        return render_to_string("admin/console/exchange.html", {"turn": turn})

    @admin.display(description="Result")
    def result(self, turn: ChatLog) -> str:
        return render_to_string("admin/console/badges.html", {"turn": turn})

    @admin.display(ordering=F("duration_ms").asc(nulls_first=True))
    def took(self, turn: ChatLog) -> str:
        return formats.duration(turn.duration_ms)

    def tokens(self, turn: ChatLog) -> str:
        return formats.compact(turn.input_tokens + turn.output_tokens)

    @admin.display(description="Asked (UTC)", ordering="created_at")
    def asked(self, turn: ChatLog) -> str:
        when = localize(turn.created_at)
        return format_html('{}<br><code class="quiet">{}</code>', when, turn.trace_id[:8])

    def page_context(self, request: HttpRequest, row: ChatLog) -> dict[str, Any]:
        return run_page.context(request, row)

    def get_urls(self) -> list[URLPattern]:
        buttons = [
            path(
                f"<str:object_id>/{view.__name__}/",
                self.admin_site.admin_view(require_POST(view)),
                name=f"chat_chatlog_{view.__name__}",
            )
            for view in (self.investigate, self.evict)
        ]
        return [*buttons, *super().get_urls()]

    def investigate(self, request: HttpRequest, object_id: str) -> HttpResponse:
        turn = self.viewed(request, object_id)
        if not request.user.has_perms(reports.TO_QUEUE):
            raise PermissionDenied
        form = reports.RequestForm(request.POST)
        if form.is_valid():
            return _back_to(turn, form.queue(turn).kind)
        for name, problems in form.errors.items():
            self.message_user(request, f"{form[name].label}: {problems[0]}", messages.ERROR)
        return _back_to(turn)

    def evict(self, request: HttpRequest, object_id: str) -> HttpResponse:
        turn = self.viewed(request, object_id)
        if not request.user.has_perm("chat.delete_cacheentry"):
            raise PermissionDenied
        if cached.behind(turn).delete()[0]:
            self.message_user(request, "The entry is out of the cache. Its question will be answered afresh.")
        else:
            message = "Nothing was evicted: the cache has no entry for this question."
            self.message_user(request, message, messages.WARNING)
        return _back_to(turn)


def _back_to(turn: ChatLog, anchor: str | None = None) -> HttpResponse:
    return redirect(reverse("admin:chat_chatlog_change", args=[turn.pk], fragment=anchor))
