"""What is indexed: sources, their pages, and the pages that were left out."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, TypeVar

from django.contrib import admin
from django.db.models import F, Model, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from chat.admin.source_form import SourceForm
from chat.corpus import links, urls
from chat.models import LinkCheck, Omission, Page, Source

M = TypeVar("M", bound=Model)


class SyncedAdmin(admin.ModelAdmin[M]):
    """Rows that mirror the owner's files, which is where they are changed."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False


def _count(rows: QuerySet[Any], **filters: object) -> str:
    url = reverse(f"admin:chat_{rows.model._meta.model_name}_changelist", query=filters)
    return (
        format_html('<a href="{}">{}</a>', url, f"{count:,}")
        if (count := rows.filter(**filters).count())
        else "0"
    )


def _work(source: Source) -> str:
    """What is under way, if anything."""
    if source.progress is not None:
        return f"Reading page {source.progress + 1:,}"
    return "Waiting to be synced" if source.synced_at is None or not (source.complete or source.error) else ""


def _live(source: Source, name: str, content: str) -> str:
    """The console's script refreshes this while the source is being worked on."""
    cell = '<span id="{}-{}" data-refreshes><span class="{}">{}</span></span>'
    return format_html(cell, name, source.pk, "busy" if _work(source) else "", content)


@admin.register(Source)
class SourceAdmin(SyncedAdmin[Source]):
    list_display = ["name", "state", "page_count", "errors", "skipped", "dead_links", "synced"]
    list_display += ["location", "generator"]
    fields = ["name", "location", "generator", "page_count", "errors", "skipped", "synced", "state"]
    fields += ["citations", "dead_links", "base_url", "url_pattern", "include", "exclude"]
    ordering = ["name"]
    actions = ["sync_soon"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return bool(getattr(request.user, "is_superuser", False))

    def get_form(
        self, request: HttpRequest, obj: Source | None = None, change: bool = False, **kwargs: Any
    ) -> Any:
        return super().get_form(request, obj, change, **kwargs) if obj else SourceForm

    def get_fields(self, request: HttpRequest, obj: Source | None = None) -> Any:
        return self.fields if obj else list(SourceForm.declared_fields)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        context |= {"show_save_and_continue": False, "show_save_and_add_another": False}
        return super().render_change_form(request, context, *args, **kwargs)

    @admin.display(description="Pages")
    def page_count(self, source: Source) -> str:
        return _live(source, "pages", _count(Page.objects.all(), source__id__exact=source.pk))

    def errors(self, source: Source) -> str:
        count = _count(Omission.objects.all(), source__id__exact=source.pk, is_error__exact=1)
        return _live(source, "errors", count)

    def skipped(self, source: Source) -> str:
        count = _count(Omission.objects.all(), source__id__exact=source.pk, is_error__exact=0)
        return _live(source, "skipped", count)

    @admin.display(description="Pages with dead links")
    def dead_links(self, source: Source) -> str:
        if not source.link_checks.exists():
            return "–"
        return _count(LinkCheck.objects.all(), source__id__exact=source.pk, dead__len__gt=0)

    def citations(self, source: Source) -> str:
        return links.summary(source) or "Not checked"

    @admin.display(ordering=F("synced_at").asc(nulls_first=True))
    def synced(self, source: Source) -> str:
        return _live(source, "synced", f"{source.synced_at:%Y-%m-%d %H:%M}" if source.synced_at else "–")

    def state(self, source: Source) -> str:
        return _live(source, "state", _work(source) or source.error or "In sync")

    @admin.action(description="Sync the selected sources now", permissions=["sync"])
    def sync_soon(self, request: HttpRequest, queryset: QuerySet[Source]) -> None:
        queryset.update(synced_at=None)
        self.message_user(
            request, "A worker will start on them when it is free, usually within half a minute."
        )

    def has_sync_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("chat.change_source")

    def has_delete_permission(self, request: HttpRequest, obj: Source | None = None) -> bool:
        return request.user.has_perm("chat.delete_source")

    def get_deleted_objects(
        self, objs: Sequence[Source] | QuerySet[Source], request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        counts = {"sources": len(objs), "pages": Page.objects.filter(source__in=objs).count()}
        return [source.name for source in objs], counts, set(), []

    def delete_model(self, request: HttpRequest, obj: Source) -> None:
        from chat.corpus.ingest import (
            sync,  # Brings in the parsers, which a web process otherwise does without.
        )

        sync.remove_source(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Source]) -> None:
        for source in queryset:
            self.delete_model(request, source)


class StaleFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("stale", "Stale")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Page]) -> QuerySet[Page]:
        return queryset.exclude(expires_at=None) if self.value() else queryset


@admin.register(Page)
class PageAdmin(SyncedAdmin[Page]):
    list_display = ["title", "state", "link", "language", "source", "published"]
    list_filter = [StaleFilter, "source", "language"]
    list_select_related = ["source"]
    search_fields = ["title", "url", "location"]
    search_help_text = "Part of a title, URL or file name."
    ordering = ["url"]
    fields = [
        *("link", "state", "source", "location", "language", "translations", "published_at"),
        *("description", "summary", "tags", "categories", "series", "passage_list"),
    ]

    @admin.display(ordering=F("expires_at").asc(nulls_first=True))
    def state(self, page: Page) -> str:
        if page.expires_at:
            return format_html("<strong>Stale</strong>, shown until {}", f"{page.expires_at:%Y-%m-%d}")
        return "May be stale: its source failed" if page.source.error else "Current"

    @admin.display(ordering=F("published_at").asc(nulls_first=True))
    def published(self, page: Page) -> datetime | None:
        return page.published_at

    @admin.display(description="URL", ordering="url")
    def link(self, page: Page) -> str:
        return format_html('<a href="{0}" rel="noreferrer">{0}</a>', page.url)

    def translations(self, page: Page) -> str:
        others = Page.objects.filter(translation_key=page.translation_key).exclude(pk=page.pk)
        links = ((reverse("admin:chat_page_change", args=[p.pk]), p.title, p.language) for p in others)
        return format_html_join(", ", '<a href="{}">{}</a> ({})', links) or "None"

    @admin.display(description="Passages")
    def passage_list(self, page: Page) -> str:
        rows = (
            (page.url, p.anchor, " › ".join(p.headings) or page.title, p.text)
            for p in page.passages.order_by("position")
        )
        text = '<pre style="white-space: pre-wrap; margin: 0.25em 0 1.5em">{}</pre>'
        return format_html_join("", '<a href="{}#{}" rel="noreferrer">{}</a>' + text, rows)


@admin.register(Omission)
class OmissionAdmin(SyncedAdmin[Omission]):
    list_display = ["location", "reason", "outcome", "source"]
    list_display_links = None
    list_filter = ["is_error", "source"]
    list_select_related = ["source"]
    search_fields = ["location", "reason"]
    ordering = ["-is_error", "location"]

    @admin.display(ordering="is_error")
    def outcome(self, omission: Omission) -> str:
        return "Error" if omission.is_error else "Skipped"


@admin.register(LinkCheck)
class LinkCheckAdmin(SyncedAdmin[LinkCheck]):
    list_display = ["location", "dead_links", "mended", "source", "checked_at"]
    list_display_links = None
    list_filter = ["source"]
    list_select_related = ["source"]
    search_fields = ["location", "url"]
    ordering = ["-trouble", "-dead", "location"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[LinkCheck]:
        return super().get_queryset(request).exclude(dead=[], mended_url="", mended_anchors={})

    def dead_links(self, check: LinkCheck) -> str:
        line = '<div><a href="{0}" rel="noreferrer">{0}</a> {1}</div>'
        return format_html_join("", line, ((url, check.cause) for url in check.dead))

    def mended(self, check: LinkCheck) -> str:
        pairs = [(urls.path_of(check.url), urls.path_of(check.mended_url))] if check.mended_url else []
        pairs += [(f"#{given}", f"#{real}") for given, real in check.mended_anchors.items()]
        return format_html_join("", "<div>{} → {}</div>", pairs)
