"""What waits to be sent to Langfuse, and what is stuck."""

import dataclasses
from typing import Any

from django.contrib import admin, messages
from django.db.models import Case, QuerySet, When
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from observability import disclosure, extensions
from observability.admin.readonly import GuardedAdmin
from observability.export import outbox
from observability.models import Export


@extensions.backlogs.add("Langfuse export")
def backlog() -> extensions.Backlog | None:
    found = dataclasses.replace(outbox.backlog(), url=reverse("admin:observability_export_changelist"))
    return found if found.waiting or outbox.enabled() else None


@admin.register(Export)
class ExportAdmin(GuardedAdmin[Export]):
    list_display_links = None
    list_filter = ["stuck", "given_up", "kind"]
    ordering = ["pk"]
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False
    actions = ["retry"]
    guarded_fields = ["error"]

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        error = "error" if request.user.has_perm(disclosure.TO_SEE_PROMPTS) else "short_error"
        return ["run", "kind", "state", error, "queued_at", "attempts", "not_before"]

    def get_fields(self, request: HttpRequest, obj: Export | None = None) -> list[Any]:
        return self.get_list_display(request)

    @admin.display(description="Error")
    def short_error(self, export: Export) -> str:
        return disclosure.opening(export.error)

    @admin.display(description="Run")
    def run(self, export: Export) -> str:
        url = reverse("admin:chat_chatlog_change", args=[export.turn_id])
        return format_html('<a href="{}"><code>{}</code></a>', url, export.turn_id.hex[:8])

    @admin.display(description="State")
    def state(self, export: Export) -> str:
        if export.given_up:
            return "Given up"
        return "Stuck" if export.stuck else "Sent, not confirmed" if export.in_doubt else "Waiting"

    @admin.action(description="Try the selected exports again now", permissions=["retry"])
    def retry(self, request: HttpRequest, queryset: QuerySet[Export]) -> None:
        # One in doubt keeps its time: Langfuse may not be showing it yet.
        due = queryset.update(given_up=False, not_before=Case(When(in_doubt=True, then="not_before")))
        if not due:
            self.message_user(request, "Those exports no longer wait: they were sent, or erased.")
        elif outbox.enabled():
            self.message_user(request, f"To be sent again in a moment: {due}.")
        else:
            self.message_user(request, "Export is switched off, so nothing is sent.", messages.WARNING)

    def has_retry_permission(self, request: HttpRequest) -> bool:
        return super().has_change_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Export | None = None) -> bool:
        return False
