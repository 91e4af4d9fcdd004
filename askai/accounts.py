"""The staff accounts that commands make."""

import secrets
from datetime import timedelta

from axes.utils import reset as lift_lockouts
from django.conf import settings
from django.contrib import auth
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX, make_password
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.core.management import CommandError

ADMIN = "admin"
COMMAND_LINE = "command-line"  # Has no password. Its cookies outlive a change of the admin's.
COOKIE_LIFE = timedelta(hours=1)


def has_admin() -> bool:
    admins = User.objects.filter(is_superuser=True)
    return admins.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()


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
    defaults = {"is_staff": True, "is_superuser": True, "password": make_password(None)}
    return User.objects.get_or_create(username=username, defaults=defaults)[0]
