"""The playground: what a visitor would be told, and why. It stores nothing."""

from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.urls import URLPattern, path

from chat.corpus import addresses
from chat.corpus.models import Playground
from chat.corpus.queries import PageRef
from chat.pipeline.config import RagConfig
from chat.runtime import loop
from chat.turn import saved_settings
from observability.console import recorded
from observability.pages import PageNames

_SWITCH = [("", "As saved"), ("on", "On"), ("off", "Off")]


class Trial(forms.Form):
    q = forms.CharField(label="Question", max_length=4000, widget=forms.SearchInput({"autofocus": True}))
    explain = forms.CharField(label="Explain this page (URL, slug or title)", required=False, max_length=2000)
    page = forms.CharField(label="The visitor is on this page", required=False, max_length=2000)
    earlier = forms.CharField(
        label="Earlier questions, one a line",
        required=False,
        max_length=4000,
        widget=forms.Textarea({"rows": 2}),
    )
    rerank = forms.ChoiceField(label="Reranker", required=False, choices=_SWITCH)
    page_index = forms.ChoiceField(label="PageIndex", required=False, choices=_SWITCH)

    def clean_earlier(self) -> list[str]:
        questions = [line.strip() for line in self.cleaned_data["earlier"].splitlines() if line.strip()]
        if len(questions) > recorded.MAX_EARLIER:
            raise forms.ValidationError(f"Each is answered first, so give at most {recorded.MAX_EARLIER}.")
        return questions

    def clean_page(self) -> PageRef | None:
        if not (name := self.cleaned_data["page"]):
            return None
        if page := loop.wait(addresses.page_at(min(PageNames().urls([name]), default=name))):
            return page
        raise forms.ValidationError("No indexed page has this URL, slug or title.")

    def settings(self, saved: RagConfig) -> RagConfig:
        switches = {"reranker_enabled": "rerank", "page_index_enabled": "page_index"}
        changes: dict[str, Any] = {
            setting: chosen == "on"
            for setting, name in switches.items()
            if (chosen := self.cleaned_data[name])
        }
        return replace(saved, **changes)


@admin.register(Playground)
class PlaygroundAdmin(admin.ModelAdmin[Playground]):
    def get_urls(self) -> list[URLPattern]:
        return [path("", self.admin_site.admin_view(self.page), name="chat_playground_changelist")]

    def has_view_permission(self, request: HttpRequest, obj: Playground | None = None) -> bool:
        return request.user.has_perm("chat.view_page")

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        return {"view": self.has_view_permission(request)}

    def page(self, request: HttpRequest) -> TemplateResponse:
        from chat.corpus.index import vectors  # Every command imports the admin, and few need NumPy.

        if not self.has_view_permission(request):
            raise PermissionDenied
        config = loop.wait(saved_settings.current())
        form = Trial(request.GET if "q" in request.GET else None)
        embedded, passages = vectors.coverage()
        context: dict[str, Any] = {
            "title": "Search playground",
            "opts": self.opts,
            "form": form,
            "has_model": bool(config.model_for("writer")),
            "embedded": embedded,
            "passages": passages,
            **(_tried(form, config) if form.is_valid() else {}),
        }
        return TemplateResponse(
            request, "admin/console/playground.html", self.admin_site.each_context(request) | context
        )


def _tried(form: Trial, saved: RagConfig) -> dict[str, Any]:
    from observability import playground

    asked = form.cleaned_data
    tried = playground.ask(asked["q"], form.settings(saved), asked["earlier"], asked["page"])
    standing = playground.standing(tried.run, asked["explain"]) if asked["explain"] else None
    return {"error": tried.error, "standing": standing, **recorded.of_run(tried.run)}
