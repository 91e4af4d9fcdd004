"""API keys: make one, see it once, follow its traffic, and revoke it."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from chat.models import ApiKey, Counter
from chat.turn import limits


@admin.register(ApiKey)
class ApiKeyAdmin(admin.ModelAdmin[ApiKey]):
    list_display = ["name", "kind", "asked_today", "owner", "created_at", "revoked_at"]
    list_select_related = ["owner"]
    ordering = ["-revoked_at", "name"]
    radio_fields = {"scope": admin.VERTICAL}
    actions = ["revoke"]

    @admin.display(description="Scope", ordering="scope")
    def kind(self, key: ApiKey) -> str:
        return key.scope

    @admin.display(description="Questions today")
    def asked_today(self, key: ApiKey) -> str:
        counter = Counter.objects.filter(name=f"questions:{key.visitor}", period=limits.today()).first()
        url = reverse("admin:chat_chatlog_changelist", query={"key": key.name})
        count = f"{counter.used if counter else 0:,} of {key.daily_limit:,}"
        return format_html('<a href="{}">{}</a>', url, count) if key.scope != ApiKey.Scope.SYNC else "-"

    @admin.action(description="Revoke the selected keys", permissions=["change"])
    def revoke(self, request: HttpRequest, queryset: QuerySet[ApiKey]) -> None:
        keys = queryset.filter(revoked_at=None)
        for key in keys:
            self.log_change(request, key, "Revoked.")
        self.message_user(request, f"Revoked: {keys.update(revoked_at=timezone.now())}.")

    def get_fields(self, request: HttpRequest, obj: ApiKey | None = None) -> Any:
        return ["name", "scope", "daily_limit", *(["owner", "created_at", "revoked_at"] if obj else [])]

    def get_readonly_fields(self, request: HttpRequest, obj: ApiKey | None = None) -> list[str]:
        return ["name", "scope", "owner", "created_at", "revoked_at"] if obj else []

    def formfield_for_choice_field(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        """Nobody can make a key that does what they may not."""
        may_sync = request.user.has_perm("chat.change_source")
        scopes = [choice for choice in ApiKey.Scope.choices if may_sync or choice[0] != ApiKey.Scope.SYNC]
        return super().formfield_for_choice_field(db_field, request, choices=scopes, **kwargs)

    def save_model(self, request: HttpRequest, obj: ApiKey, form: Any, change: bool) -> None:
        if change:
            obj.save(update_fields=["daily_limit"])  # A key that was revoked meanwhile stays so.
        else:
            obj.owner_id = request.user.pk
            obj.issue()

    def response_add(self, request: HttpRequest, obj: ApiKey, *args: Any, **kwargs: Any) -> HttpResponse:
        """The secret is in this response alone. A message would pass through a cookie."""
        context = {"title": f"The key {obj} is ready", "key": obj, "opts": self.opts}
        return TemplateResponse(
            request, "admin/chat/apikey/made.html", self.admin_site.each_context(request) | context
        )

    def has_delete_permission(self, request: HttpRequest, obj: ApiKey | None = None) -> bool:
        return False
