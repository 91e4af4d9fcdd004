"""Cache entries: search them, see their hits, evict them."""

from typing import Any

from django.contrib import admin
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from chat.models import CacheEntry, ChatLog


@admin.register(CacheEntry)
class CacheEntryAdmin(admin.ModelAdmin[CacheEntry]):
    list_display = ["question", "outcome", "hit_count", "written_by", "index_version", "created_at"]
    list_filter = ["outcome"]
    search_fields = ["question"]
    search_help_text = "Words of the question that the answer was written for."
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
        return CacheEntry.objects.defer("vector", "basis").annotate(served=Subquery(hits.values("n")))

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        return {name: action for name, action in super().get_actions(request).items() if name == "evict"}

    @admin.display(description="Hits", ordering="served")
    def hit_count(self, entry: CacheEntry) -> str:
        served = getattr(entry, "served", None) or 0
        url = reverse("admin:chat_chatlog_changelist", query={"cache_entry": str(entry.pk)})
        return format_html('<a href="{}">{}</a>', url, served) if served else "0"

    @admin.display(description="Written by run")
    def written_by(self, entry: CacheEntry) -> str:
        url = reverse("admin:chat_chatlog_change", args=[entry.turn_id])
        return format_html('<a href="{}"><code>{}</code></a>', url, entry.turn_id.hex[:8])

    @admin.action(description="Evict the selected entries", permissions=["delete"])
    def evict(self, request: HttpRequest, queryset: QuerySet[CacheEntry]) -> None:
        evicted, _ = CacheEntry.objects.filter(pk__in=queryset.values("pk")).delete()
        self.message_user(request, f"Evicted: {evicted}. Their questions will be answered afresh.")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: CacheEntry | None = None) -> bool:
        return False
