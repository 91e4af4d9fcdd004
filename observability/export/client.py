"""Langfuse's API, with each failure sorted by what it says about the data that was sent.

This is the SDK's plain API client. Its tracing client takes no times or ids, and drops spans on an error.
"""

import functools
import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, cast

import httpx
from django.conf import settings
from langfuse.api import CreateScoreBatchResults, LangfuseAPI
from langfuse.api.core import ApiError, RequestOptions

from chat.models import ChatLog
from observability.export.scores import Score
from observability.export.spans import Span

TIMEOUT_SECONDS = 10
SINGLY_SECONDS = 3600  # Then a list is tried again, in case the server has been upgraded.
_ONCE: RequestOptions = {"max_retries": 0, "additional_headers": {"x-langfuse-ingestion-version": "4"}}
_BAD_DATA = (400, 413, 422)
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.UnsupportedProtocol, httpx.InvalidURL)


class LangfuseError(Exception):
    """Langfuse took nothing, and would have taken nothing else either."""

    def __init__(self, message: str, status: int = 0, retry_after: int = 0) -> None:
        super().__init__(message.replace(settings.LANGFUSE_SECRET_KEY, "[key]").replace("\0", "")[:500])
        self.status, self.retry_after = status, retry_after


class RejectedError(LangfuseError):
    """Langfuse found fault with what was sent."""


class UnknownOutcomeError(LangfuseError):
    """What was sent may have arrived."""


@contextmanager
def _sorted_errors(*, writing: bool) -> Iterator[None]:
    unknown = UnknownOutcomeError if writing else LangfuseError
    try:
        yield
    except ApiError as error:
        status, wait = error.status_code or 0, (error.headers or {}).get("retry-after", "")
        kind = RejectedError if status in _BAD_DATA else LangfuseError if 300 <= status < 500 else unknown
        raise kind(f"HTTP {status}: {error.body}", status, int(wait) if wait.isdecimal() else 0) from error
    except (ValueError, TypeError) as error:
        raise unknown(f"An unreadable reply: {error}", 200) from error
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        kind = LangfuseError if isinstance(error, _NEVER_SENT) else unknown
        raise kind(f"{type(error).__name__}: {error}") from error


class Langfuse:
    """Every method raises `LangfuseError`."""

    def __init__(self, url: str, public_key: str, secret_key: str) -> None:
        # An idle connection that the server closes as it is reused would put a batch in doubt.
        http = httpx.Client(timeout=TIMEOUT_SECONDS, limits=httpx.Limits(keepalive_expiry=1))
        self._api = LangfuseAPI(base_url=url, username=public_key, password=secret_key, httpx_client=http)
        self._singly_until = 0.0

    def version(self) -> str:
        """Empty if it will not say, as when a proxy hides its health check."""
        try:
            with _sorted_errors(writing=False):
                return str(self._api.health.health(request_options=_ONCE).version)
        except LangfuseError as error:
            if error.status:
                return ""
            raise

    def send_spans(self, spans: Sequence[Span]) -> None:
        resource = {"attributes": [{"key": "service.name", "value": {"stringValue": "askai"}}]}
        body: Any = [{"resource": resource, "scopeSpans": [{"scope": {"name": "askai"}, "spans": spans}]}]
        with _sorted_errors(writing=True):
            self._api.opentelemetry.export_traces(resource_spans=body, request_options=_ONCE)

    def send_scores(self, scores: list[Score]) -> None:
        """An older server answers a list with 400, and takes one score a request."""
        may_take_lists = time.monotonic() >= self._singly_until
        try:
            if may_take_lists:
                self._post_scores(scores)
                return
        except RejectedError as error:
            if error.status != 400:
                raise
        for score in scores:
            self._post_scores(score)
        if may_take_lists:
            self._singly_until = time.monotonic() + SINGLY_SECONDS

    def _post_scores(self, body: Score | list[Score]) -> None:
        with _sorted_errors(writing=True):
            reply = self._api.scores.create(request=cast(Any, body), request_options=_ONCE)
        if isinstance(reply, CreateScoreBatchResults) and reply.rejected:
            raise RejectedError(f"HTTP 207: {'; '.join(error.message for error in reply.errors)}")

    def span_ids(self, turns: Sequence[ChatLog]) -> set[str]:
        """The spans that Langfuse holds for these turns."""
        try:
            with _sorted_errors(writing=False):
                return set(self._read_span_ids(turns))
        except LangfuseError as error:
            if error.status == 404:  # Before version 4 there is no such API. Sending twice beats losing.
                return set()
            raise

    def _read_span_ids(self, turns: Sequence[ChatLog]) -> Iterator[str]:
        ids = [turn.trace_id for turn in turns]
        any_of = [{"type": "stringOptions", "column": "traceId", "operator": "any of", "value": ids}]
        cursor = None
        while True:
            page = self._api.observations.get_many(
                fields="core",
                trace_id=ids[0] if len(ids) == 1 else None,
                filter=json.dumps(any_of, separators=(",", ":")) if len(ids) > 1 else None,
                from_start_time=min(turn.created_at for turn in turns) - timedelta(seconds=1),
                limit=1000,
                cursor=cursor,
                request_options=_ONCE,
            )
            yield from (observation.id for observation in page.data)
            if not (cursor := page.meta.cursor):
                return


_kept = functools.lru_cache(maxsize=1)(Langfuse)


def connect() -> Langfuse:
    url = settings.LANGFUSE_BASE_URL.rstrip("/")
    return _kept(url, settings.LANGFUSE_PUBLIC_KEY, settings.LANGFUSE_SECRET_KEY)
