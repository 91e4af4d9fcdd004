"""The base of the pages that show evidence, which nobody should be able to alter."""

from collections.abc import Sequence
from typing import Any, TypeVar, cast

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Page, Paginator
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

Row = TypeVar("Row", bound=Model)


class KeysFirstPaginator(Paginator[Any]):
    """Finds a page by its keys, so that Postgres does not sort the text of all the rows before it."""

    def page(self, number: int | str) -> Page[Any]:
        page, rows = super().page(number), cast(QuerySet[Any], self.object_list)
        keys = cast(QuerySet[Any], page.object_list).values_list("pk", flat=True)
        page.object_list = rows.filter(pk__in=list(keys))
        return page


class GuardedAdmin(admin.ModelAdmin[Row]):
    guarded_fields: Sequence[str] = ()
    """Not shown to every reader. Django filters by any field in the URL, which would spell one out."""

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        is_guarded = lookup.partition("__")[0] in self.guarded_fields
        return not is_guarded and super().lookup_allowed(lookup, value, request)


class RecordAdmin(GuardedAdmin[Row]):
    """Deleting is left to `askai erase_thread` and retention: Django's way loads every related row."""

    page_template: str
    actions = None
    ordering = ["-created_at"]
    list_per_page = 50
    paginator = KeysFirstPaginator
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    class Media:
        css = {"all": ["console/records.css"]}

    def page_context(self, request: HttpRequest, row: Row) -> dict[str, Any]:
        raise NotImplementedError

    def viewed(self, request: HttpRequest, object_id: str) -> Row:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (row := self.get_object(request, object_id)) is None:
            raise Http404(f"There is no such {self.opts.verbose_name}. It may have expired, or been erased.")
        return row

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method == "POST":
            raise PermissionDenied
        try:
            row = self.viewed(request, object_id)
        except Http404 as missing:
            self.message_user(request, str(missing), messages.WARNING)
            return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")
        context = (
            self.admin_site.each_context(request) | {"opts": self.opts} | self.page_context(request, row)
        )
        return TemplateResponse(request, self.page_template, context)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Row | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Row | None = None) -> bool:
        return False

    def has_view_permission(self, request: HttpRequest, obj: Row | None = None) -> bool:
        return request.user.has_perm(f"{self.opts.app_label}.view_{self.opts.model_name}")
