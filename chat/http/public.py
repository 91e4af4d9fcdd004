"""What the public JSON endpoints share with `/api/chat`: origins, rate limits and refusals."""

import functools
import logging
from collections.abc import Awaitable, Callable
from typing import Any

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from ninja import NinjaAPI, Schema
from ninja.decorators import decorate_view
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.security import HttpBearer
from ninja.types import TCallable

from chat.http import askers, origins
from chat.runtime import db, loop
from chat.turn.refusals import RefusalError, invalid, unauthorized, unavailable

logger = logging.getLogger(__name__)

View = Callable[..., Awaitable[HttpResponseBase]]
_CODES = {403: "forbidden", 404: "not_found"}


class Refusal(Schema):
    error: str
    message: str


class PublicRequest(HttpRequest):
    """What an operation that is `public` is given."""

    asker: askers.Asker


class KeyAuth(HttpBearer):
    """For an operation that needs an API key. `request.auth` is then the `Asker`."""

    def __init__(self, needed: askers.Scope) -> None:
        super().__init__()
        self._needed = needed

    def authenticate(self, request: HttpRequest, token: str) -> askers.Asker | None:
        asker = loop.wait(askers.with_key(request.headers, self._needed))
        if asker and asker.staff:
            request.user = asker.user_who_may()
        return asker


def _response(refusal: RefusalError) -> HttpResponse:
    return JsonResponse(refusal.body, status=refusal.status, headers=refusal.headers)


def without_database() -> RefusalError:
    logger.exception("The database is unavailable")
    return unavailable("The database is unavailable. Please try again shortly.")


def explain_errors(api: NinjaAPI) -> None:
    """Have the API refuse in the same form as `/api/chat`, naming the cause."""

    @api.exception_handler(ValidationError)
    def wrong_fields(request: HttpRequest, error: ValidationError) -> HttpResponse:
        return _response(invalid(" ".join(f"{e['loc'][-1]}: {e['msg']}." for e in error.errors)))

    @api.exception_handler(HttpError)
    def http_error(request: HttpRequest, error: HttpError) -> HttpResponse:
        code = _CODES.get(error.status_code, "invalid_request")
        message = f"{error}: {error.__cause__}" if error.__cause__ else str(error)
        return _response(RefusalError(error.status_code, code, message))

    @api.exception_handler(AuthenticationError)
    def unknown_caller(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
        return _response(unauthorized(askers.NO_KEY))

    @api.exception_handler(db.Unavailable)
    def no_database(request: HttpRequest, error: db.Unavailable) -> HttpResponse:
        return _response(without_database())

    @api.exception_handler(RefusalError)
    def refused(request: HttpRequest, refusal: RefusalError) -> HttpResponse:
        return _response(refusal)


def public(name: str, *, per_minute: int) -> Callable[[TCallable], TCallable]:
    """Open an async operation to the allowed origins, at a limited rate. A preflight is not counted."""

    def guard(run: View) -> View:
        @functools.wraps(run)
        async def guarded(request: PublicRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            cors: dict[str, str] = {}
            try:
                cors = await origins.cors_headers(request.headers.get("Origin"), request.get_host())
                if request.method != "OPTIONS":
                    request.asker = await askers.of_request(request)
                    await request.asker.throttle(name, per_minute)
                response = await run(request, *args, **kwargs)
            except RefusalError as refusal:
                response = _response(refusal)
            except (db.Unavailable, OperationalError):
                response = _response(without_database())
            for header, value in cors.items():
                response[header] = value
            return response

        return guarded

    return decorate_view(guard)
