"""The content-gaps page: what to write next."""

from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils import timezone

from observability.models import ContentGap

PERIODS = {"7": "Last 7 days", "30": "Last 30 days", "90": "Last 90 days", "365": "Last year"}
DEFAULT_PERIOD = "90"
TOPICS_SHOWN = 50


@admin.register(ContentGap)
class ContentGapAdmin(admin.ModelAdmin[ContentGap]):
    def get_urls(self) -> list[URLPattern]:
        return [path("", self.admin_site.admin_view(self.page), name="observability_contentgap_changelist")]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: ContentGap | None = None) -> bool:
        return request.user.has_perm("chat.view_chatlog")

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        return {"view": self.has_view_permission(request)}

    def page(self, request: HttpRequest) -> TemplateResponse:
        from observability.gaps import topics, wordings  # Every command imports the admin, and needs neither.

        if not self.has_view_permission(request):
            raise PermissionDenied
        days = request.GET["days"] if request.GET.get("days") in PERIODS else DEFAULT_PERIOD
        asked = wordings.most_asked(timezone.now() - timedelta(days=int(days)))
        found = topics.group(asked)
        context: dict[str, Any] = {
            "title": "Content gaps",
            "opts": self.opts,
            "periods": PERIODS,
            "days": days,
            "topics": found[:TOPICS_SHOWN],
            "topic_count": len(found),
            "counted": wordings.count_turns(asked) if wordings.reach_a_limit(asked) else None,
        }
        template = "admin/observability/content_gaps.html"
        return TemplateResponse(request, template, self.admin_site.each_context(request) | context)
