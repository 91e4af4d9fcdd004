"""The staff accounts that commands make."""

import secrets
from collections.abc import Iterable
from datetime import timedelta

from axes.utils import reset as lift_lockouts
from django.conf import settings
from django.contrib import auth
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX, make_password
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.core.management import CommandError
from django.db.models import Q, QuerySet

ADMIN = "admin"
COMMAND_LINE = "command-line"  # Has no password. Its cookies outlive a change of the admin's.
COOKIE_LIFE = timedelta(hours=1)
STAFF = {"is_active": True, "is_staff": True}
OWNER = STAFF | {"is_superuser": True}


def owners() -> QuerySet[User]:
    """The superusers who can log in."""
    return User.objects.filter(**OWNER).exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)


def has_admin() -> bool:
    """Even one who cannot log in: starting the server gives nobody back what was taken from them."""
    admins = User.objects.filter(Q(is_superuser=True) | Q(username=ADMIN))
    return admins.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()


def are_last_owners(users: Iterable[User]) -> bool:
    return owners().exists() and not owners().exclude(pk__in=[user.pk for user in users]).exists()


def restore(username: str) -> list[str]:
    """Let a user log in again, and name what that took. Only `admin` is ever made a superuser."""
    needed = OWNER if username == ADMIN and not owners().exists() else STAFF
    user = User.objects.filter(username=username)
    lacking = [flag for flag in needed if user.filter(**{flag: False}).update(**{flag: True})]
    return [flag.removeprefix("is_") for flag in lacking]


def new_password(username: str = ADMIN) -> str:
    """Give a user a random password. `admin` is made if it is missing."""
    if username == ADMIN:
        _staff(ADMIN)
    password = secrets.token_urlsafe(15)
    if not User.objects.filter(username=username).update(password=make_password(password)):
        raise CommandError(f"There is no user named {username!r}.")
    lift_lockouts()
    return password


def active_staff(username: str | None = None) -> User:
    """The user of this name, or else the superuser that commands act as."""
    user = User.objects.filter(username=username).first() if username else _staff(COMMAND_LINE)
    if user is None:
        raise CommandError(f"There is no user named {username!r}.")
    if not (user.is_active and user.is_staff):
        raise CommandError(f"The user {user.username!r} is no longer active staff. Change that in the admin.")
    return user


def staff_cookie() -> str:
    user, session = active_staff(), SessionStore()
    session[auth.SESSION_KEY] = str(user.pk)
    session[auth.BACKEND_SESSION_KEY] = settings.AUTHENTICATION_BACKENDS[-1]
    session[auth.HASH_SESSION_KEY] = user.get_session_auth_hash()
    session.set_expiry(COOKIE_LIFE)
    session.create()
    return f"{settings.SESSION_COOKIE_NAME}={session.session_key}"


def _staff(username: str) -> User:
    defaults = {**OWNER, "password": make_password(None)}
    return User.objects.get_or_create(username=username, defaults=defaults)[0]
