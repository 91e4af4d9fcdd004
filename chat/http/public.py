"""What the public JSON endpoints share with `/api/chat`: origins, rate limits and refusals."""

import functools
import logging
from collections.abc import Awaitable, Callable
from typing import Any

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from ninja import NinjaAPI, Schema
from ninja.decorators import decorate_view
from ninja.errors import HttpError, ValidationError
from ninja.types import TCallable

from chat.http import origins
from chat.runtime import db
from chat.turn import limits
from chat.turn.refusals import RefusalError, invalid, unavailable

logger = logging.getLogger(__name__)

View = Callable[..., Awaitable[HttpResponseBase]]
_CODES = {401: "unauthorized", 403: "forbidden", 404: "not_found"}


class Refusal(Schema):
    error: str
    message: str


def _response(refusal: RefusalError) -> HttpResponse:
    return JsonResponse(refusal.body, status=refusal.status, headers=refusal.headers)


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

    @api.exception_handler(RefusalError)
    def refused(request: HttpRequest, refusal: RefusalError) -> HttpResponse:
        return _response(refusal)


def public(name: str, *, per_minute: int) -> Callable[[TCallable], TCallable]:
    """Open an async operation to the allowed origins, at a limited rate. A preflight is not counted."""

    def guard(run: View) -> View:
        @functools.wraps(run)
        async def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            cors: dict[str, str] = {}
            try:
                cors = await origins.cors_headers(request.headers.get("Origin"), request.get_host())
                if request.method != "OPTIONS":
                    await limits.throttle(request, name, per_minute)
                response = await run(request, *args, **kwargs)
            except RefusalError as refusal:
                response = _response(refusal)
            except (db.Unavailable, OperationalError):
                logger.exception("The database is unavailable")
                response = _response(unavailable("The database is unavailable. Please try again shortly."))
            for header, value in cors.items():
                response[header] = value
            return response

        return guarded

    return decorate_view(guard)
