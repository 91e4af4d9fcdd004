"""`POST /api/sources/NAME/sync`: a site's deploy asks for a sync, and may wait for what comes of it."""

import asyncio
import time

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.cache import never_cache
from ninja import Field, Query, Router, Schema
from ninja.errors import HttpError

from chat.http.askers import Asker
from chat.http.public import KeyAuth, Refusal
from chat.models import ApiKey, Source
from chat.runtime import db
from shadow.models import Deploy

HOLD_SECONDS = 20  # Under any proxy's patience. A longer wait goes on by redirect.
POLL_SECONDS = 0.25
TO_SYNC = ("chat.change_source",)
TO_CHECK = (*TO_SYNC, "observability.view_fix", "shadow.add_savedevaluation", "shadow.view_savedevaluation")

router = Router(tags=["sources"], auth=KeyAuth(ApiKey.Scope.SYNC))
router.add_decorator(never_cache, mode="view")


class Pages(Schema):
    added: int
    updated: int
    unchanged: int
    removed: int
    unreadable: list[str]


class Verdict(Schema):
    name: str
    passed: bool
    detail: str


class Sync(Schema):
    id: int
    status: Deploy.Status
    error: str
    pages: Pages | None
    cases: list[Verdict] | None


class KeyedRequest(HttpRequest):
    auth: Asker


class Waiting(Schema):
    wait: bool = Field(False, description="Reply when it has ended. Follow redirects to go on waiting.")


class Options(Waiting):
    cases: bool = Field(False, description="Then check every fix, and evaluate every saved dataset.")


_REPLIES = {200: Sync, 202: Sync, 303: Sync, 409: Sync} | dict.fromkeys((400, 401, 403, 404, 503), Refusal)
_STATUSES = {Deploy.Status.PENDING: 202, Deploy.Status.DONE: 200, Deploy.Status.FAILED: 409}


@router.post("/sources/{name}/sync", response=_REPLIES)
async def sync_source(request: KeyedRequest, name: str, options: Query[Options]) -> HttpResponse:
    """Ask for a sync: 202 while it is pending, 200 when it is done, and 409 if it or a case has failed."""

    def queue() -> Deploy:
        _check_permission(request.auth, options.cases)
        asked = {"source": _source(name), "with_cases": options.cases}
        # One that has not begun will see the same pages, so a burst of deploys is one sync.
        waiting = Deploy.objects.filter(**asked, attempts=0).first()
        return waiting or Deploy.objects.create(**asked, requested_by=request.auth.visitor.key)

    return await _report(name, await db.on_thread(queue), options.wait)


@router.get("/sources/{name}/sync/{number}", response=_REPLIES, url_name="sync")
async def show_sync(request: KeyedRequest, name: str, number: int, options: Query[Waiting]) -> HttpResponse:
    """How a sync stands. This is the `Location` of the reply to asking for it."""

    def find() -> Deploy:
        _check_permission(request.auth, cases=False)
        if not (deploy := Deploy.objects.filter(source=_source(name), pk=number).first()):
            raise HttpError(404, "This source has no sync of that number.")
        _check_permission(request.auth, deploy.with_cases)
        return deploy

    return await _report(name, await db.on_thread(find), options.wait)


def _check_permission(asker: Asker, cases: bool) -> None:
    if asker.staff:
        asker.user_who_may(*(TO_CHECK if cases else TO_SYNC))


def _source(name: str) -> Source:
    sources = {source.name: source for source in Source.objects.order_by("name")}
    if name not in sources:
        raise HttpError(404, f"No source has that name. The sources are: {', '.join(sources) or 'none'}.")
    return sources[name]


async def _report(name: str, deploy: Deploy, wait: bool) -> HttpResponse:
    row, until = Deploy.objects.filter(pk=deploy.pk), time.monotonic() + wait * HOLD_SECONDS
    sync = await _read(row)
    while sync.status == Deploy.Status.PENDING and time.monotonic() < until:
        await asyncio.sleep(POLL_SECONDS)
        sync = await _read(row)
    waits_on = wait and sync.status == Deploy.Status.PENDING
    url = reverse("api-1:sync", args=[name, deploy.pk], query={"wait": "true"} if waits_on else None)
    status = 303 if waits_on else _STATUSES[sync.status]
    return HttpResponse(
        f"{sync.model_dump_json(indent=2)}\n", "application/json", status, headers={"Location": url}
    )


async def _read(row: QuerySet[Deploy]) -> Sync:
    for values in await db.select(row, *Sync.model_fields):
        return Sync(**dict(zip(Sync.model_fields, values, strict=True)))
    raise HttpError(404, "The source has been removed.")
