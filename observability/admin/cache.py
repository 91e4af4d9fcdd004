"""Cache entries: search them, see their hits, evict them."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from chat.models import CacheEntry, ChatLog
from chat.turn.request import MAX_MESSAGE_LENGTH
from observability import cached, lookup
from observability.console import search


@admin.register(CacheEntry)
class CacheEntryAdmin(admin.ModelAdmin[CacheEntry]):
    list_display = ["question", "outcome", "hit_count", "written_by", "index_version", "created_at"]
    list_filter = ["outcome"]
    search_fields = ["question", "answer"]
    search_help_text = "A question in any wording, words of it or of the answer, or a trace id."
    ordering = ["-created_at"]
    show_full_result_count = False
    fields = [
        "question",
        "answer",
        "outcome",
        "confidence",
        "hit_count",
        "written_by",
        "index_version",
        "created_at",
    ]
    actions = ["evict"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[CacheEntry]:
        hits = ChatLog.objects.filter(cache_entry=OuterRef("pk")).values("cache_entry").annotate(n=Count("*"))
        served = Coalesce(Subquery(hits.values("n")), 0)  # Postgres would sort a null above every count.
        return CacheEntry.objects.defer("vector", "basis").annotate(served=served)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[CacheEntry], search_term: str
    ) -> tuple[QuerySet[CacheEntry], bool]:
        if not (text := search_term.strip()):
            return queryset, False
        by_words, _ = super().get_search_results(request, queryset, text)
        # The words of other visitors' questions belong to their chat logs.
        turns = (
            search.turns(text) if request.user.has_perm("chat.view_chatlog") else lookup.turns_called(text)
        )
        of_turns = Q(turn__in=turns) | Q(pk__in=turns.values("cache_entry"))
        reworded = Q(pk__in=cached.answering(text[:MAX_MESSAGE_LENGTH]))
        return by_words | queryset.filter(of_turns | reworded), False

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        return {name: action for name, action in super().get_actions(request).items() if name == "evict"}

    @admin.display(description="Hits", ordering="served")
    def hit_count(self, entry: CacheEntry) -> str:
        served = getattr(entry, "served", 0)
        url = reverse("admin:chat_chatlog_changelist", query={"cache_entry": str(entry.pk)})
        return format_html('<a href="{}">{}</a>', url, served) if served else "0"

    @admin.display(description="Written by run")
    def written_by(self, entry: CacheEntry) -> str:
        url = reverse("admin:chat_chatlog_change", args=[entry.turn_id])
        return format_html('<a href="{}"><code>{}</code></a>', url, entry.turn_id.hex[:8])

    @admin.action(description="Evict the selected entries", permissions=["delete"])
    def evict(self, request: HttpRequest, queryset: QuerySet[CacheEntry]) -> None:
        evicted, _ = CacheEntry.objects.filter(pk__in=queryset.values("pk")).delete()
        if evicted:
            self.message_user(request, f"Evicted: {evicted}. Their questions will be answered afresh.")
        if (gone := len(request.POST.getlist(ACTION_CHECKBOX_NAME)) - evicted) > 0:
            message = (
                f"Not evicted: {gone}, which had gone or been rewritten since the list was loaded."
                " The list below is current."
            )
            self.message_user(request, message, messages.WARNING)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: CacheEntry | None = None) -> bool:
        return False
