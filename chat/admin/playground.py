"""The search playground: what the index makes of a question. It calls no chat model and stores nothing."""

import time
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils import timezone

from chat.corpus.models import Playground
from chat.corpus.queries import QuoteRequest, SearchRequest
from chat.runtime import loop
from chat.turn import saved_settings


class Trial(forms.Form):
    q = forms.CharField(label="Question", max_length=4000, widget=forms.SearchInput({"autofocus": True}))
    rerank = forms.BooleanField(label="Reranker", required=False)
    page_index = forms.BooleanField(label="PageIndex", required=False)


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
        saved = {"rerank": config.reranker_enabled, "page_index": config.page_index_enabled}
        form = Trial(request.GET if "q" in request.GET else None, initial=saved)
        embedded, passages = vectors.coverage()
        context: dict[str, Any] = {
            "title": "Search playground",
            "opts": self.opts,
            "form": form,
            "embedded": embedded,
            "passages": passages,
            **(loop.wait(_try(**form.cleaned_data)) if form.is_valid() else {}),
        }
        return TemplateResponse(
            request, "admin/chat/playground.html", self.admin_site.each_context(request) | context
        )


async def _try(q: str, rerank: bool, page_index: bool) -> dict[str, Any]:
    from chat.corpus.quoting import scoring
    from chat.corpus.search import catalogue, hybrid
    from chat.pipeline import languages, quoter
    from chat.pipeline.signals import listings

    language = languages.answer_language(q)
    wanted = listings.recognise(q, language, timezone.now().date())
    started = time.perf_counter()
    found = await hybrid.search(SearchRequest(q, language, rerank, page_index))
    milliseconds = 1000 * (time.perf_counter() - started)
    quoted = await scoring.quote(QuoteRequest(q, found.evidence, quoter.QUOTE_CHARACTERS, rerank))
    listing = await catalogue.catalogue(wanted) if wanted else None
    return {
        "found": found,
        "milliseconds": milliseconds,
        "quoted": quoted,
        "topic": wanted and wanted.topic,
        "listing": listing,
    }
