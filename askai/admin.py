"""Django's pages for users, which here never leave the site without an owner who can log in."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest

from askai import accounts

REFUSAL = "That would leave no superuser who can log in. Make another one first."


class UserForm(auth_forms.UserChangeForm[User]):
    def clean(self) -> dict[str, Any] | None:
        if accounts.are_last_owners([self.instance]):
            for flag in accounts.OWNER:
                if self.cleaned_data.get(flag) is False:
                    self.add_error(flag, REFUSAL)
        return super().clean()


class PasswordForm(auth_forms.AdminPasswordChangeForm):  # type: ignore[type-arg]
    def clean_usable_password(self) -> str:
        usable: str = self.cleaned_data["usable_password"]
        if usable == "false" and accounts.are_last_owners([self.user]):
            raise forms.ValidationError(REFUSAL)
        return usable


admin.site.unregister(User)


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin[User]):
    form = UserForm
    change_password_form = PasswordForm

    def has_add_permission(self, request: HttpRequest) -> bool:
        """Django's form for a new user asks for both, but its link for only the first."""
        return super().has_add_permission(request) and self.has_change_permission(request)

    def get_fieldsets(self, request: HttpRequest, obj: User | None = None) -> Any:
        """The password's row links to the page that changes it."""
        fieldsets = super().get_fieldsets(request, obj)
        if self.has_change_permission(request):
            return fieldsets
        return [(None, {"fields": ["username"]}), *fieldsets[1:]]

    def get_deleted_objects(self, objs: Sequence[User] | QuerySet[User], request: HttpRequest) -> Any:
        if not accounts.are_last_owners(objs):
            return super().get_deleted_objects(objs, request)
        messages.error(request, REFUSAL)
        return [], {}, set(), [f"The login of {owner}" for owner in accounts.owners()]
