"""RAG settings and provider keys."""

import itertools
from typing import Any, Literal, get_args, get_origin

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import escape, format_html

from chat.corpus import profile
from chat.models import ProviderKey, RagSettings
from chat.pipeline.config import Line, Text
from chat.providers import endpoints, keys
from chat.turn import saved_settings
from chat.turn.saved_settings import FIELDS

_FORM_FIELDS: dict[type, type[forms.Field]] = {
    bool: forms.BooleanField,
    int: forms.IntegerField,
    float: forms.FloatField,
    str: forms.CharField,
}


def _form_field(name: str) -> forms.Field:
    setting = FIELDS[name]
    pieces = escape(setting.metadata["about"]).split("`")
    about = "".join(f"<code>{piece}</code>" if place % 2 else piece for place, piece in enumerate(pieces))
    field = _FORM_FIELDS[type(setting.default)](label=name, help_text=about, required=False)
    if get_origin(setting.type) is Literal:
        field.widget = forms.Select(choices=[(choice, choice) for choice in get_args(setting.type)])
    if setting.type == Text:
        field.widget = forms.Textarea({"rows": 5})
    if setting.type in (Line, Text):
        field.widget.attrs["class"] = "vLargeTextField"
    field.show_hidden_initial = True  # So that saving the page undoes no change made since it was opened.
    return field


class _SettingsFormBase(forms.ModelForm[RagSettings]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial = {name: setting.default for name, setting in FIELDS.items()} | self.instance.values
        site = profile.stored()
        detected = {
            "site_name": site.name,
            "site_description": site.description,
            "site_authors": ", ".join(site.authors),
            "site_topics": ", ".join(site.topics),
        }
        for name in detected.keys() & self.fields.keys():
            field, value = self.fields[name], detected[name]
            field.widget.attrs["placeholder"] = value
            field.help_text += (
                format_html("<br>Detected: <q>{}</q>", value) if value else "<br>None was detected."
            )

    def clean(self) -> dict[str, Any]:
        for name, value in self.changes().items():
            try:
                saved_settings.checked(name, value)
            except saved_settings.SettingError as error:
                self.add_error(name, str(error))
        return self.cleaned_data

    def changes(self) -> dict[str, Any]:
        entered = {name: self.cleaned_data[name] for name in self.changed_data if name in self.cleaned_data}
        return {name: FIELDS[name].default if value is None else value for name, value in entered.items()}


@admin.register(RagSettings)
class RagSettingsAdmin(admin.ModelAdmin[RagSettings]):
    form = type("SettingsForm", (_SettingsFormBase,), {name: _form_field(name) for name in FIELDS})
    fieldsets = [
        (group, {"fields": list(names)})
        for group, names in itertools.groupby(FIELDS, lambda name: FIELDS[name].metadata["group"])
    ]

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        return redirect("admin:chat_ragsettings_change", 1)

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> RagSettings:
        return RagSettings.objects.get_or_create(pk=1)[0]

    def get_fieldsets(self, request: HttpRequest, obj: RagSettings | None = None) -> Any:
        return self.fieldsets if self.has_change_permission(request) else [(None, {"fields": ["values"]})]

    def save_model(
        self, request: HttpRequest, obj: RagSettings, form: _SettingsFormBase, change: bool
    ) -> None:
        saved_settings.save(**form.changes())

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: RagSettings | None = None) -> bool:
        return False


class ProviderKeyForm(forms.ModelForm[ProviderKey]):
    provider = forms.ChoiceField(
        choices=[(name, name) for name in (*endpoints.BASE_URLS, endpoints.CUSTOM)],
        help_text="<code>custom</code> is the server at <code>ASKAI_MODEL_BASE_URL</code>.",
    )
    key = forms.RegexField(
        r"^[!-~]+$",
        strip=True,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password", "size": 50}),
        help_text="Stored encrypted and never shown again. It is used in place of the environment's key.",
        error_messages={"invalid": "A key has no spaces, and only ASCII characters."},
    )


@admin.register(ProviderKey)
class ProviderKeyAdmin(admin.ModelAdmin[ProviderKey]):
    form = ProviderKeyForm
    list_display = ["provider", "updated_at"]

    def get_fields(self, request: HttpRequest, obj: ProviderKey | None = None) -> Any:
        return ["provider", "key"] if obj is None or self.has_change_permission(request) else ["provider"]

    def save_model(self, request: HttpRequest, obj: ProviderKey, form: ProviderKeyForm, change: bool) -> None:
        obj.encrypted = keys.encrypt(form.cleaned_data["key"])
        obj.save()
