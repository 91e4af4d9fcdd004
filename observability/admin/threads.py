"""Threads with their turns in order, and checkpoints."""

from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from chat.models import ChatLog, Checkpoint, Thread
from observability import disclosure, extensions, lookup
from observability.admin.readonly import RecordAdmin
from observability.console import search
from observability.templatetags.console import badge

TURNS_A_PAGE = 20  # Each may bring three answers to render, with its shadow pair.
FORKS_SHOWN = 20


def _page_of(request: HttpRequest, thread: Thread) -> int:
    """The page that has the turn from which the reader came."""
    turn = lookup.turns_called(request.GET.get("turn", "")).first()
    return thread.turns.filter(created_at__lt=turn.created_at).count() // TURNS_A_PAGE + 1 if turn else 1


@admin.register(Thread)
class ThreadAdmin(RecordAdmin[Thread]):
    page_template = "admin/console/thread.html"
    list_display = ["opening", "called", "turn_count", "created_at"]
    list_display_links = None
    list_filter = ["created_at"]
    sortable_by = ["turn_count", "created_at"]
    guarded_fields = ["name", "inherited"]
    search_fields = ["name"]
    search_help_text = search.HELP

    def has_view_permission(self, request: HttpRequest, obj: Thread | None = None) -> bool:
        """A thread's page is made of its chat logs."""
        return request.user.has_perms(["chat.view_thread", "chat.view_chatlog"])

    def get_queryset(self, request: HttpRequest) -> QuerySet[Thread]:
        first = ChatLog.objects.order_by("created_at").only("thread", "question")[:1]
        return super().get_queryset(request).prefetch_related(Prefetch("turns", first, to_attr="first"))

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Thread], search_term: str
    ) -> tuple[QuerySet[Thread], bool]:
        return queryset.filter(pk__in=search.threads(search_term)) if search_term else queryset, False

    @admin.display(description="First question")
    def opening(self, thread: Thread) -> str:
        question = next((turn.question for turn in getattr(thread, "first", ())), "(no turn is kept)")
        url = reverse("admin:chat_thread_change", args=[thread.pk])
        return format_html('<a class="question" href="{}">{}</a>', url, Truncator(question).chars(120))

    @admin.display(description="Thread id")
    def called(self, thread: Thread) -> str:
        mark = badge("fork" if thread.forked_from_id else "staff") if thread.by_staff else ""
        return format_html("<code>{}</code> {}", Truncator(thread.label).chars(20), mark)

    def page_context(self, request: HttpRequest, row: Thread) -> dict[str, Any]:
        turns = row.turns.select_related("checkpoint").order_by("created_at")
        page = Paginator(turns, TURNS_A_PAGE).get_page(request.GET.get("page") or _page_of(request, row))
        inserts = [
            read(request, page) for read in extensions.thread_inserts.allowed(request.user.has_perm).values()
        ]
        return {
            "title": f"Thread {Truncator(row.label).chars(20)}",
            "thread": row,
            "thread_id": disclosure.thread_id(row, request.user.has_perm),
            "page": page,
            "turns": [(turn, [found[turn.pk] for found in inserts if turn.pk in found]) for turn in page],
            "forks": row.forks.order_by("-created_at")[:FORKS_SHOWN],
        }


@admin.register(Checkpoint)
class CheckpointAdmin(RecordAdmin[Checkpoint]):
    page_template = "admin/console/checkpoint_page.html"
    list_display = ["last_question", "through", "estimated_tokens", "created_at"]
    search_fields = ["question"]
    search_help_text = search.HELP

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Checkpoint], search_term: str
    ) -> tuple[QuerySet[Checkpoint], bool]:
        return queryset.filter(turn__in=search.turns(search_term)) if search_term else queryset, False

    def last_question(self, checkpoint: Checkpoint) -> str:
        return Truncator(checkpoint.question).chars(120)

    def page_context(self, request: HttpRequest, row: Checkpoint) -> dict[str, Any]:
        return {"title": str(row), "checkpoint": row}
