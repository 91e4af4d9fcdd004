"""Django's admin site, with the overview as its home page and a search box on every page."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, path

from observability.console import deletion, navigation, overview, search


class ConsoleSite(admin.AdminSite):
    site_header = site_title = "Ask AI"
    index_title = "Overview"
    index_template = "admin/console/overview.html"

    def __init__(self, name: str = "admin") -> None:
        super().__init__(name)
        self.add_action(deletion.delete_selected)

    def get_urls(self) -> list[URLPattern | URLResolver]:
        return [path("find/", self.admin_view(self.find), name="find"), *super().get_urls()]

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        context = super().each_context(request)
        return context | {"navigation": navigation.groups(context["available_apps"], request.path)}

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        sees_runs = request.user.has_perm("chat.view_chatlog")
        return super().index(request, overview.context(request) if sees_runs else None)

    def find(self, request: HttpRequest) -> HttpResponse:
        return redirect(search.destination(request.GET.get("q", ""), request.user.has_perm))
