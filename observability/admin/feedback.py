"""The inbox of visitors' feedback."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from observability.models import Feedback
from observability.templatetags.console import excerpt

EXCERPT_LENGTH = 160


class HandledFilter(admin.SimpleListFilter):
    """Shows what is still open unless asked otherwise, as an inbox does."""

    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("handled", "Handled"), ("all", "All")]

    def choices(self, changelist: ChangeList) -> Iterator[Any]:
        default, *others = super().choices(changelist)
        return iter([{**default, "display": "Open"}, *others])

    def queryset(self, request: HttpRequest, queryset: QuerySet[Feedback]) -> QuerySet[Feedback]:
        return queryset if self.value() == "all" else queryset.filter(handled=self.value() == "handled")


def _sees_runs(request: HttpRequest) -> bool:
    return request.user.has_perm("chat.view_chatlog")


@admin.register(Feedback)
class FeedbackAdmin(admin.ModelAdmin[Feedback]):
    list_filter = [HandledFilter, "rating"]
    ordering = ["-given_at"]
    list_per_page = 50
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False
    actions = ["mark_handled", "reopen"]

    class Media:
        css = {"all": ["observability/feedback.css"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Feedback]:
        return super().get_queryset(request).prefetch_related("turn")

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        # The question and the answer belong to the chat log, which has a permission of its own.
        columns = ["exchange", "note", "run"] if _sees_runs(request) else ["note"]
        mixed = ["handled"] if request.GET.get("state") == "all" else []
        return ["given_at", "verdict", *columns, *mixed]

    def get_search_fields(self, request: HttpRequest) -> list[str]:
        return ["note", "turn__question"] if _sees_runs(request) else ["note"]

    def get_fields(self, request: HttpRequest, obj: Feedback | None = None) -> list[Any]:
        return [*self.get_readonly_fields(request), "handled"]

    def get_readonly_fields(self, request: HttpRequest, obj: Feedback | None = None) -> list[Any]:
        return [name for name in self.get_list_display(request) if name != "handled"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Feedback, form: Any, change: bool) -> None:
        # Saving the whole row could undo a change that the visitor has just made.
        Feedback.objects.filter(pk=obj.pk).update(handled=obj.handled)

    @admin.display(description="Rating", ordering="rating")
    def verdict(self, feedback: Feedback) -> str:
        return format_html(
            '<span class="rating-{}">{}</span>', feedback.rating, feedback.get_rating_display()
        )

    @admin.display(description="Question and answer")
    def exchange(self, feedback: Feedback) -> str:
        answer = excerpt(feedback.turn.answer)
        shortened = (Truncator(text).chars(EXCERPT_LENGTH) for text in (feedback.turn.question, answer))
        return format_html('<strong>{}</strong><br><span class="quiet">{}</span>', *shortened)

    @admin.display(description="Run")
    def run(self, feedback: Feedback) -> str:
        url = reverse("admin:chat_chatlog_change", args=[feedback.turn_id])
        return format_html('<a href="{0}">Open the run</a><br><a href="{0}#diagnosis">Diagnosis</a>', url)

    @admin.action(description="Mark as handled", permissions=["change"])
    def mark_handled(self, request: HttpRequest, queryset: QuerySet[Feedback]) -> None:
        self.message_user(request, f"Marked {queryset.update(handled=True)} as handled.")

    @admin.action(description="Put back in the inbox", permissions=["change"])
    def reopen(self, request: HttpRequest, queryset: QuerySet[Feedback]) -> None:
        self.message_user(request, f"Put {queryset.update(handled=False)} back in the inbox.")
