"""What waits to be sent to Langfuse, and what is stuck."""

import dataclasses

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from observability import extensions
from observability.export import outbox
from observability.models import Export


@extensions.backlogs.add("Langfuse export")
def backlog() -> extensions.Backlog | None:
    found = dataclasses.replace(outbox.backlog(), url=reverse("admin:observability_export_changelist"))
    return found if found.waiting or outbox.enabled() else None


@admin.register(Export)
class ExportAdmin(admin.ModelAdmin[Export]):
    list_display = ["queued_at", "kind", "run", "state", "attempts", "not_before", "error"]
    list_display_links = None
    list_filter = ["stuck", "given_up", "kind"]
    ordering = ["pk"]
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False
    actions = ["retry"]
    fields = ["queued_at", "kind", "run", "state", "error"]

    @admin.display(description="Run")
    def run(self, export: Export) -> str:
        url = reverse("admin:chat_chatlog_change", args=[export.turn_id])
        return format_html('<a href="{}"><code>{}</code></a>', url, export.turn_id.hex[:8])

    @admin.display(description="State")
    def state(self, export: Export) -> str:
        if export.given_up:
            return "Given up"
        return "Stuck" if export.stuck else "Sent, not confirmed" if export.in_doubt else "Waiting"

    @admin.action(description="Try the selected stuck exports again now", permissions=["retry"])
    def retry(self, request: HttpRequest, queryset: QuerySet[Export]) -> None:
        # One in doubt keeps its time: Langfuse may not be showing it yet.
        queryset.filter(stuck=True, in_doubt=False).update(not_before=None)
        due = queryset.filter(stuck=True).update(given_up=False)
        self.message_user(request, f"To be sent again in a moment: {due}.")

    def has_retry_permission(self, request: HttpRequest) -> bool:
        return super().has_change_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Export | None = None) -> bool:
        return False
