"""Django's “delete selected”, with a bound: it loads, lists and logs each row, and all that hangs on it."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.admin import actions
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.response import TemplateResponse

MAX_ROWS = 500  # The confirmation form has a field a row, and Django refuses a form with over 1,000.


@admin.action(permissions=["delete"], description="Delete selected %(verbose_name_plural)s")
def delete_selected(
    model_admin: "admin.ModelAdmin[Any]", request: HttpRequest, queryset: QuerySet[Any]
) -> TemplateResponse | None:
    if queryset[MAX_ROWS:].exists():
        message = f"Nothing was deleted. Select at most {MAX_ROWS} at a time."
        model_admin.message_user(request, message, messages.ERROR)
        return None
    return actions.delete_selected(model_admin, request, queryset)
