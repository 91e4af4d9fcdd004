"""Which pages may call the API from a browser."""

from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import Func, TextField, Value

from chat.models import Page
from chat.runtime import db
from chat.runtime.fresh import Fresh
from chat.turn.refusals import RefusalError

_ORIGIN = Func("url", Value("^https?://[^/?#]+"), function="substring", output_field=TextField())


def _origin_of(url: str) -> str:
    parts = urlsplit(url.strip().lower())
    default_port = {"http": ":80", "https": ":443"}.get(parts.scheme, "")
    host = parts.netloc.removesuffix(default_port)
    return f"{parts.scheme}://{host if host.isascii() else host.encode('idna').decode()}"


async def _read_indexed() -> frozenset[str]:
    rows = await db.select(Page.objects.annotate(origin=_ORIGIN).distinct(), "origin")
    origins = {_origin_of(origin) for (origin,) in rows if origin}
    twins = {o.replace("://www.", "://") if "://www." in o else o.replace("://", "://www.") for o in origins}
    return frozenset(origins | twins)


_indexed = Fresh(_read_indexed, seconds=1)
forget = _indexed.forget


def is_own(origin: str, host: str) -> bool:
    """`host` is the request's Host header, already checked against ALLOWED_HOSTS."""
    if settings.ASKAI_PUBLIC_URL and origin == _origin_of(settings.ASKAI_PUBLIC_URL):
        return True
    return origin in (f"http://{host}", f"https://{host}")


async def allowed(origin: str, host: str) -> bool:
    listed = settings.ASKAI_ALLOWED_ORIGINS
    if is_own(origin, host) or "*" in listed or origin in map(_origin_of, listed):
        return True
    return origin in await _indexed.get()


async def cors_headers(origin: str | None, host: str) -> dict[str, str]:
    """The headers for a response or a preflight. Raises `RefusalError` if the origin is not allowed."""
    if origin is None:
        return {}
    if not await allowed(origin, host):
        message = "This site may not use this server. Its owner can list it in ASKAI_ALLOWED_ORIGINS."
        raise RefusalError(403, "origin_forbidden", message)
    return {
        "Access-Control-Allow-Origin": origin,
        "Access-Control-Allow-Methods": "GET, POST",
        "Access-Control-Allow-Headers": "Authorization, Content-Type",
        "Access-Control-Expose-Headers": "Retry-After, X-Trace-Id, X-Questions-Remaining",
        "Access-Control-Max-Age": "7200",
        "Vary": "Origin",
    }
