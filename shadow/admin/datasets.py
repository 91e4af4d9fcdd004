"""Datasets: how many cases each has, the command that runs it, and its export."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, re_path, reverse
from django.utils.html import format_html, format_html_join
from django.utils.http import content_disposition_header

from shadow.evaluation import files
from shadow.models import SavedDataset

FORMATS = {
    "jsonl": ("JSON Lines", "application/jsonl", files.to_json_lines),
    "csv": ("CSV", "text/csv", files.to_csv),
}


def _columns(request: HttpRequest) -> list[str]:
    return ["size", "command", *(["downloads"] if request.user.has_perm("shadow.view_savedcase") else [])]


@admin.register(SavedDataset)
class DatasetAdmin(admin.ModelAdmin[SavedDataset]):
    search_fields = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[SavedDataset]:
        return super().get_queryset(request).annotate(case_count=Count("cases"))

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        return ["name", "description", *_columns(request)]

    def get_readonly_fields(self, request: HttpRequest, obj: SavedDataset | None = None) -> list[Any]:
        return _columns(request) if obj else []

    def get_urls(self) -> list[URLPattern]:
        route = rf"^(?P<key>[0-9]{{1,18}})/export\.(?P<suffix>{'|'.join(FORMATS)})$"
        export = re_path(route, self.admin_site.admin_view(self.export), name="shadow_saveddataset_export")
        return [export, *super().get_urls()]

    def export(self, request: HttpRequest, key: str, suffix: str) -> HttpResponse:
        if not request.user.has_perm("shadow.view_savedcase"):
            raise PermissionDenied
        dataset = get_object_or_404(SavedDataset, pk=key).load()
        _, media_type, write = FORMATS[suffix]
        headers = {"Content-Disposition": content_disposition_header(True, f"{dataset.name}.{suffix}")}
        return HttpResponse(write(dataset.cases), f"{media_type}; charset=utf-8", headers=headers)

    @admin.display(description="Cases", ordering="case_count")
    def size(self, dataset: Any) -> str:
        listed = reverse("admin:shadow_savedcase_changelist", query={"dataset__id__exact": dataset.pk})
        new = reverse("admin:shadow_savedcase_add", query={"dataset": dataset.pk})
        return format_html(
            '<a href="{}">{}</a> <a class="button plain" href="{}">Add one</a>',
            listed,
            dataset.case_count,
            new,
        )

    @admin.display(description="Run it")
    def command(self, dataset: SavedDataset) -> str:
        start = reverse("admin:shadow_savedevaluation_add", query={"dataset": dataset.pk})
        return format_html(
            '<a class="button plain" href="{}">Evaluate</a> <code>askai evaluate {}</code>',
            start,
            dataset.name,
        )

    @admin.display(description="Export")
    def downloads(self, dataset: SavedDataset) -> str:
        links = (
            (reverse("admin:shadow_saveddataset_export", args=[dataset.pk, suffix]), label)
            for suffix, (label, _, _) in FORMATS.items()
        )
        return format_html_join(" · ", '<a href="{}">{}</a>', links)
