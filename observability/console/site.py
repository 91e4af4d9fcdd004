"""Django's admin site, with the overview as its home page and a search box on every page."""

import functools
from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, path
from django.views.generic import RedirectView

from observability.console import deletion, links, navigation, overview, search


def _moved_to(name: str) -> Callable[..., HttpResponseBase]:
    return RedirectView.as_view(pattern_name=name, query_string=True)


class ConsoleSite(admin.AdminSite):
    site_header = site_title = "Ask AI"
    index_title = "Overview"
    index_template = "admin/console/overview.html"

    def __init__(self, name: str = "admin") -> None:
        super().__init__(name)
        self.add_action(deletion.delete_selected)

    def get_urls(self) -> list[URLPattern | URLResolver]:
        return [
            path("find/", self.admin_view(self.find), name="find"),
            # The pages that Review took in.
            path("observability/contentgap/", _moved_to("admin:observability_review_changelist")),
            path("observability/feedback/", _moved_to("admin:ratings")),
            path("observability/feedback/<uuid:turn>/change/", _moved_to("admin:ratings")),
            *super().get_urls(),
        ]

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        @functools.wraps(view)
        def page(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            try:
                response: HttpResponse = view(request, *args, **kwargs)
            except PermissionDenied:
                reason = "You have no permission for that. A superuser can give it to you."
                response = self._refusal(request, 403, "Forbidden", reason)
            except Http404:
                reason = "There is no such page. What it showed may have expired, or been erased."
                response = self._refusal(request, 404, "Not found", reason)
            if isinstance(response, TemplateResponse) and not getattr(request.user, "is_superuser", False):
                response.content = links.without_refused(request, response.rendered_content)
            return response

        return super().admin_view(page, cacheable)

    def _refusal(self, request: HttpRequest, status: int, title: str, reason: str) -> TemplateResponse:
        context = self.each_context(request) | {"title": title, "reason": reason}
        return TemplateResponse(request, "admin/console/refused.html", context, status=status)

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        context = super().each_context(request)
        return context | {"navigation": navigation.groups(context["available_apps"], request.path)}

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        sees_runs = request.user.has_perm("chat.view_chatlog")
        return super().index(request, overview.context(request) if sees_runs else None)

    def find(self, request: HttpRequest) -> HttpResponse:
        return redirect(search.destination(request.GET.get("q", ""), request.user.has_perm))
