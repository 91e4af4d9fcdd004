"""Shadow pairs: their list, and their place on the run page, the thread page and in the run document."""

import uuid
from collections.abc import Sequence
from typing import Any

from django.contrib import admin
from django.db.models import Count, F, Min, QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from chat.models import ChatLog
from chat.pipeline.markdown import without_citations
from chat.runtime import loop
from chat.turn import saved_settings
from observability import disclosure, extensions
from observability.admin.readonly import GuardedAdmin
from observability.console import search
from shadow.models import ShadowRun
from shadow.runs import queue

VIEW = "shadow.view_shadowrun"
_DOCUMENTED = (
    *("status", "error", "attempts", "created_at", "finished_at", "index_changed", "primary", "baseline"),
    *("judge_model", "judge_tokens", "judge_error"),
)


def _state(pair: ShadowRun) -> str:
    if pair.status != ShadowRun.Status.COMPLETED:
        return f"baseline {pair.status}"
    return "the same answer" if pair.primary_response == pair.baseline_response else "different answers"


def _context(pair: ShadowRun, *, offer_case: bool = False) -> dict[str, Any]:
    context: dict[str, Any] = {"pair": pair, "state": _state(pair), "offer_case": offer_case}
    if (primary := pair.primary) and (baseline := pair.baseline):
        context["sides"] = {"Primary": primary, "Baseline": baseline}
        context["texts"] = without_citations(primary.response), without_citations(baseline.response)
        context["switched_off"] = sorted(k for k, v in primary.settings.items() if v != baseline.settings[k])
    return context


def _may_add_case(request: HttpRequest) -> bool:
    return request.user.has_perms(["shadow.add_savedcase", "chat.view_chatlog"])


@extensions.run_panels.add("shadow", permission=VIEW)
def panel(request: HttpRequest, turn: ChatLog) -> SafeString | None:
    pair = ShadowRun.objects.filter(turn=turn).first()
    return render_to_string("admin/shadow/pair_panel.html", _context(pair), request) if pair else None


@extensions.thread_inserts.add("shadow", permission=VIEW)
def inserts(request: HttpRequest, turns: Sequence[ChatLog]) -> dict[uuid.UUID, SafeString]:
    offer = _may_add_case(request)
    return {
        pair.turn_id: render_to_string(
            "admin/shadow/pair_folded.html", _context(pair, offer_case=offer), request
        )
        for pair in ShadowRun.objects.filter(turn__in=turns)
    }


@extensions.document_sections.add("shadow", permission=VIEW)
def section(turn: ChatLog, may: extensions.May) -> dict[str, Any] | None:
    if (pair := ShadowRun.objects.filter(turn=turn).first()) is None:
        return None
    if not may(disclosure.TO_SEE_PROMPTS):  # The settings have the owner's instructions to the Writer.
        pair.primary_settings = pair.baseline_settings = {}
        pair.error, pair.judge_error = disclosure.opening(pair.error), disclosure.opening(pair.judge_error)
    return {name: getattr(pair, name) for name in _DOCUMENTED}


@extensions.backlogs.add("Shadow runs", permission=VIEW)
def backlog() -> extensions.Backlog | None:
    found = queue.pending().aggregate(waiting=Count("*"), oldest=Min("created_at"))
    config = loop.wait(saved_settings.current())
    if not (found["waiting"] or config.shadow_mode_enabled):
        return None
    url = reverse("admin:shadow_shadowrun_changelist")
    return extensions.Backlog(**found, problem=queue.why_stopped(config), url=url)


class AnswersFilter(admin.SimpleListFilter):
    title = parameter_name = "answers"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("different", "Different"), ("same", "The same")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[ShadowRun]) -> QuerySet[ShadowRun]:
        completed = queryset.filter(status=ShadowRun.Status.COMPLETED)
        narrow = {"different": completed.exclude, "same": completed.filter}.get(self.value() or "")
        return narrow(primary_response=F("baseline_response")) if narrow else queryset


@admin.register(ShadowRun)
class ShadowRunAdmin(GuardedAdmin[ShadowRun]):
    list_display = ["question", "answers", "index_changed_mark", "thread", "created_at"]
    list_filter = [AnswersFilter, "status", "index_changed"]
    list_select_related = ["turn"]
    guarded_fields = ["error", "judge_error", "primary_settings", "baseline_settings"]
    search_fields = ["turn__question"]
    search_help_text = search.HELP
    ordering = ["-created_at"]
    list_per_page = 50
    show_facets = admin.ShowFacets.NEVER
    actions = None

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[ShadowRun], search_term: str
    ) -> tuple[QuerySet[ShadowRun], bool]:
        return queryset.filter(turn__in=search.turns(search_term)) if search_term else queryset, False

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        stopped = queue.why_stopped(loop.wait(saved_settings.current()))
        return super().changelist_view(request, {"stopped": stopped})

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        context |= {"title": "Shadow pair", "subtitle": None}
        context |= _context(context["original"], offer_case=_may_add_case(request))
        return super().render_change_form(request, context, *args, **kwargs)

    @admin.display(description="Question")
    def question(self, pair: ShadowRun) -> str:
        return Truncator(pair.turn.question).chars(120)

    @admin.display(description="Answers")
    def answers(self, pair: ShadowRun) -> str:
        return _state(pair)

    @admin.display(description="Index")
    def index_changed_mark(self, pair: ShadowRun) -> str:
        return "changed in between" if pair.index_changed else ""

    @admin.display(description="Thread")
    def thread(self, pair: ShadowRun) -> str:
        key = pair.turn.thread_id
        url = reverse("admin:chat_thread_change", args=[key], fragment=f"shadow-{pair.turn_id.hex}")
        return format_html('<a href="{}"><code>{}</code></a>', url, key.hex[:8])

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: ShadowRun | None = None) -> bool:
        return False
