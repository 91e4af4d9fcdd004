"""A dataset's cases, written from scratch or made from a logged turn."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from chat.corpus import addresses
from chat.models import ChatLog
from chat.runtime import loop
from observability import extensions, lookup
from observability.pages import PageNames
from shadow.admin.case_form import FIRST_DATASET, CaseForm, initial_from
from shadow.models import SavedCase, SavedDataset


@extensions.run_panels.add("cases", permission="shadow.add_savedcase")
def panel(request: HttpRequest, turn: ChatLog) -> SafeString:
    cases = SavedCase.objects.filter(turn=turn).select_related("dataset")
    return render_to_string("admin/shadow/cases.html", {"turn": turn, "cases": cases})


def _origin(request: HttpRequest) -> ChatLog | None:
    """The turn that `?trace=` names."""
    if "trace" not in request.GET:
        return None
    if not request.user.has_perm("chat.view_chatlog"):
        raise PermissionDenied
    try:
        return lookup.find_turn(request.GET["trace"])
    except lookup.NotFoundError as error:
        raise Http404(error) from None


@admin.register(SavedCase)
class CaseAdmin(admin.ModelAdmin[SavedCase]):
    form = CaseForm
    list_display = ["asks", "expects", "dataset", "created_at"]
    list_filter = ["dataset", "must_decline"]
    search_fields = ["question"]
    show_facets = admin.ShowFacets.NEVER

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        last_used = SavedCase.objects.values_list("dataset", flat=True).order_by("pk").last()
        initial = {"dataset": request.GET.get("dataset") or last_used or SavedDataset.objects.first()}
        return initial | (initial_from(turn) if (turn := _origin(request)) else {})

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        if request.user.has_perm("chat.view_chatlog"):
            context["turn"] = case.turn if (case := context["original"]) else _origin(request)
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: SavedCase, form: Any, change: bool) -> None:
        if not obj.dataset_id:
            obj.dataset, _ = SavedDataset.objects.get_or_create(name=FIRST_DATASET)
        if not change and (turn := _origin(request)):
            obj.turn, obj.thread = turn, turn.thread
        obj.save()
        # No error, since a case may well come before the page that will answer it.
        if missing := PageNames().missing(obj.expected_pages):
            messages.warning(request, f"No indexed page is called {', '.join(missing)}.")
        if obj.page_url and not loop.wait(addresses.page_at(obj.page_url)):
            messages.warning(request, f"No indexed page is at {obj.page_url}.")

    def response_add(self, request: HttpRequest, obj: SavedCase, post_url_continue: str | None = None) -> Any:
        messages.info(request, f"Run it with: askai evaluate {obj.dataset.name}")
        response = super().response_add(request, obj, post_url_continue)
        if "_continue" in request.POST and "trace" in request.GET:
            return redirect("admin:shadow_savedcase_change", obj.pk)
        if (
            "_addanother" in request.POST
        ):  # Django would keep `?trace=`, and give the visitor the next case too.
            return redirect(reverse("admin:shadow_savedcase_add", query={"dataset": obj.dataset_id}))
        return response

    @admin.display(description="Question")
    def asks(self, case: SavedCase) -> str:
        earlier = f" (after {len(case.history)} earlier)" if case.history else ""
        return Truncator(case.question).chars(120) + earlier

    @admin.display(description="Expects")
    def expects(self, case: SavedCase) -> str:
        parts = {
            "cites": " or ".join(case.expected_pages),
            "answers": " or ".join(case.answers),
            "says": " and ".join(case.required_text),
            "never says": " or ".join(case.forbidden_text),
            "is": "declined" if case.must_decline else "",
        }
        return Truncator("; ".join(f"{verb} {what}" for verb, what in parts.items() if what)).chars(160)
