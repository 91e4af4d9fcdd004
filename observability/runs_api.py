"""`/api/runs`: finding runs and reading their documents, for staff."""

from datetime import datetime

from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from ninja import Field, Query, Router, Schema
from ninja.errors import HttpError
from ninja.responses import codes_4xx
from ninja.security import django_auth_is_staff

from chat.http.public import KeyAuth, Refusal
from chat.models import ApiKey, ChatLog
from observability import document, lookup
from observability.console import search

router = Router(tags=["runs"], auth=[KeyAuth(ApiKey.Scope.STAFF), django_auth_is_staff])
router.add_decorator(never_cache, mode="view")


class Wanted(Schema):
    q: str = Field("", description="A trace id or its start, a thread id, or words of the question.")
    scope: ChatLog.Scope | None = None
    before: datetime | None = Field(None, description="For the next page, the last run's `created_at`.")
    limit: int = Field(50, ge=1, le=200)


def _check_permission(request: HttpRequest) -> None:
    if not request.user.has_perm("chat.view_chatlog"):
        raise HttpError(403, "You have no permission to view chat logs.")


@router.get("/runs", response={200: list[document.RunSummary], codes_4xx: Refusal})
def list_runs(request: HttpRequest, wanted: Query[Wanted]) -> HttpResponse:
    """The newest runs that match."""
    _check_permission(request)
    limits = {"scope": wanted.scope, "created_at__lt": wanted.before}
    turns = ChatLog.objects.filter(search.matching(wanted.q), **{k: v for k, v in limits.items() if v})
    newest = turns.prefetch_related("thread").order_by("-created_at")[: wanted.limit]
    # Pydantic keeps the microseconds that paging needs; Django's encoder drops them.
    rows = (document.RunSummary.of(turn, request.user.has_perm).model_dump_json() for turn in newest)
    return HttpResponse(f"[{','.join(rows)}]", content_type="application/json")


@router.get("/runs/{trace_id}", response={200: document.RunDocument, codes_4xx: Refusal})
def show_run(request: HttpRequest, trace_id: str) -> HttpResponse:
    """The same document as `askai show_run`, less what you have no permission to view."""
    _check_permission(request)
    try:
        turn = lookup.find_turn(trace_id)
    except lookup.NotFoundError as error:
        raise HttpError(404, str(error)) from None
    text = document.as_text(document.build(turn, request.user.has_perm))
    return HttpResponse(text, content_type="application/json")
