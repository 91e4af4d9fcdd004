"""`POST /api/feedback`. Holding a turn's trace id, which cannot be guessed, is the right to rate it."""

import uuid

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Field, Router, Schema
from ninja.errors import HttpError
from ninja.responses import codes_4xx
from pydantic import field_validator

from chat.http.public import Refusal, public
from chat.models import ChatLog
from observability.models import Feedback

MAX_NOTE_LENGTH = 2000
PER_MINUTE = 30

router = Router(tags=["feedback"])
open_to_sites = public("feedback", per_minute=PER_MINUTE)


class Opinion(Schema):
    trace_id: uuid.UUID
    rating: Feedback.Rating | None = Field(..., description="Null takes the rating and its note back.")
    note: str | None = Field(None, max_length=MAX_NOTE_LENGTH, description="Left out, an earlier note stays.")

    @field_validator("note")
    @classmethod
    def storable(cls, note: str | None) -> str | None:
        if note and "\0" in note:
            raise ValueError("a NUL character cannot be stored")
        return note


class Saved(Schema):
    rating: Feedback.Rating | None
    note: str


@router.post("/feedback", response={200: Saved, codes_4xx: Refusal})
@open_to_sites
async def give_feedback(request: HttpRequest, opinion: Opinion) -> Feedback | Saved:
    """Rate an answer. Sending it again changes the rating or the note."""
    if not await ChatLog.objects.filter(id=opinion.trace_id).aexists():
        raise HttpError(404, "No answer has this trace_id.")
    if opinion.rating is None:
        await Feedback.objects.filter(turn=opinion.trace_id).adelete()
        return Saved(rating=None, note="")
    changes = {"rating": opinion.rating, "given_at": timezone.now(), "handled": False}
    if opinion.note is not None:
        changes["note"] = opinion.note.strip()
    feedback, _ = await Feedback.objects.aupdate_or_create(turn_id=opinion.trace_id, defaults=changes)
    return feedback


@router.api_operation(["OPTIONS"], "/feedback", include_in_schema=False)
@open_to_sites
async def preflight(request: HttpRequest) -> HttpResponse:
    return HttpResponse(status=204)
