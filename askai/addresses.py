"""The settings that name addresses. A slip in one should stop the start, not each request."""

import ipaddress
import os
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict

from askai import home

LOOPBACK = ["127.0.0.1", "localhost", "[::1]"]
# With these, the kernel ends any connection whose Postgres has been out of reach for 20 seconds.
_DEADLINES = {
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 20_000,
}


def public_url() -> str:
    """The address for links. One that means "every interface" is not an address that a browser can open."""
    return _stated_url() or home.bound_url().replace("//0.0.0.0:", "//127.0.0.1:").replace("[::]", "[::1]")


def allowed_hosts() -> list[str]:
    url = public_url()
    if not _stated_url() and url != home.bound_url():
        return ["*"]  # The owner asked for every interface, and has not said by what name.
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.path or parts.port == 0:
            raise ValueError("it must be a scheme and a host with no path, like https://ask.example.com")
    except ValueError as error:
        raise ImproperlyConfigured(f"ASKAI_PUBLIC_URL cannot be {url!r}: {error}.") from None
    return [*LOOPBACK, f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname]


def database(url: str) -> dict[str, Any]:
    """Django's settings for a URL, read by libpq, so that it means what it means to `psql`."""
    try:
        options = conninfo_to_dict(url)
    except ProgrammingError:  # Its text can quote the password.
        raise ImproperlyConfigured("DATABASE_URL must be like postgres://user:password@host/name.") from None
    names = {"NAME": "dbname", "USER": "user", "PASSWORD": "password", "HOST": "host", "PORT": "port"}
    named = {setting: options.pop(option, "") for setting, option in names.items()}
    return {"ENGINE": "django.db.backends.postgresql", **named, "OPTIONS": _DEADLINES | options}


def networks(variable: str, texts: list[str]) -> list[str]:
    try:
        return [str(ipaddress.ip_network(text.strip(), strict=False)) for text in texts]
    except ValueError as error:
        raise ImproperlyConfigured(f"{variable}: {error}.") from None


def _stated_url() -> str:
    return os.environ.get("ASKAI_PUBLIC_URL", "").rstrip("/")
