"""The request policy: from an HTTP request to a `TurnRequest`, or a refusal."""

import json
from collections.abc import Mapping
from importlib import import_module
from typing import Literal, TypeVar

import msgspec
from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, parse_cookie
from django.http.request import split_domain_port, validate_host

from chat.http import askers, origins
from chat.http.askers import Asker
from chat.models import ChatLog
from chat.runtime import db
from chat.turn import visitors
from chat.turn.refusals import RefusalError, invalid
from chat.turn.request import TurnRequest

T = TypeVar("T")

MAX_BODY_BYTES = 64 * 1024  # The longest message, with every character escaped, is under 48 KiB.


class Body(msgspec.Struct):
    message: str
    thread_id: str | None = None
    page_url: str | None = None
    trace_scope: ChatLog.Scope | None = msgspec.field(default=None, name="traceScope")
    cache_mode: Literal["default", "bypass"] | None = msgspec.field(default=None, name="cacheMode")


def too_large(limit: int) -> RefusalError:
    return RefusalError(413, "too_large", f"The body is too large: it may have {limit:,} bytes.")


def checked_host(headers: Mapping[str, str]) -> str:
    host = headers.get("host", "")
    if not validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
        raise invalid("This server does not answer to that Host. Its owner can set ASKAI_PUBLIC_URL.")
    return host


async def apply(peer: str, headers: Mapping[str, str], raw: bytes) -> TurnRequest:
    body = read(headers, raw, Body)
    asker = await askers.with_key(headers) or Asker(visitors.identify(peer, headers), await _staff(headers))
    if body.cache_mode == "bypass" and not asker.staff:
        raise RefusalError(403, "cache_bypass_forbidden", "Only staff may bypass the cache.")
    return asker.request(
        body.message,
        body.thread_id or "",
        body.trace_scope,
        bypass_cache=body.cache_mode == "bypass",
        page_url=body.page_url or "",
    )


def read(headers: Mapping[str, str], raw: bytes, shape: type[T]) -> T:
    if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise invalid("Content-Type must be application/json.", 415)
    try:
        return msgspec.convert(json.loads(raw), shape)
    except msgspec.ValidationError as error:
        raise invalid(f"The body is not a chat request. {error}") from None
    except (ValueError, RecursionError) as error:
        raise invalid(f"The body is not valid JSON: {error}") from None


async def _staff(headers: Mapping[str, str]) -> str:
    """The id of the member of staff who is asking. Another site's page cannot ask as them."""
    session_key = parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME, "")
    if not (session_key.isascii() and session_key.isalnum()):
        return ""
    if "origin" in headers and not origins.is_own(headers["origin"], headers["host"]):
        return ""
    return await db.on_thread(lambda: _staff_in_session(session_key))


def _staff_in_session(session_key: str) -> str:
    request = HttpRequest()
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(session_key)
    user = auth.get_user(request)
    return str(user.pk) if user.is_active and user.is_staff else ""
