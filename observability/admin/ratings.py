"""The Review page's list of every rating, praise and staff's own included."""

import uuid
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest

from observability import lookup
from observability.models import Feedback
from observability.review import clearing

A_PAGE = 50
STATES = {"open": "Open", "handled": "Handled", "all": "All"}
_NEEDS = {"handle": "change", "reopen": "change", "delete": "delete"}


class _Action(forms.Form):
    turn = forms.UUIDField()
    given_at = forms.DateTimeField()
    """Of the rating as the page showed it."""
    action = forms.ChoiceField(choices=[(name, name) for name in _NEEDS])


def may_see(request: HttpRequest) -> bool:
    return any(request.user.has_perm(f"observability.{verb}_feedback") for verb in ("view", "change"))


def context(request: HttpRequest, turn: uuid.UUID | None = None) -> dict[str, Any]:
    state = request.GET["state"] if request.GET.get("state") in STATES else "all" if turn else "open"
    rating = request.GET["rating"] if request.GET.get("rating") in Feedback.Rating.values else ""
    words = request.GET.get("q", "").replace("\0", "").strip()
    rows = Feedback.objects.filter(turn=turn) if turn else Feedback.objects.all()
    if state != "all":
        rows = rows.filter(handled=state == "handled")
    if rating:
        rows = rows.filter(rating=rating)
    if named := lookup.turns_called(words).first():
        rows = rows.filter(turn=named)
    for word in () if named else words.split():
        # The question belongs to the chat log, which has a permission of its own.
        asked = Q(turn__question__icontains=word) if request.user.has_perm("chat.view_chatlog") else Q()
        rows = rows.filter(Q(note__icontains=word) | asked)
    pages = Paginator(rows.order_by("-given_at", "pk").prefetch_related("turn"), A_PAGE)
    return {
        "page": pages.get_page(request.GET.get("page")),
        "states": STATES,
        "state": state,
        "kinds": Feedback.Rating.choices,
        "kind": rating,
        "words": words,
    }


def act(request: HttpRequest) -> None:
    if not (form := _Action(request.POST)).is_valid():
        raise BadRequest(form.errors.as_text())
    turn, given_at, action = (form.cleaned_data[name] for name in ("turn", "given_at", "action"))
    if not request.user.has_perm(f"observability.{_NEEDS[action]}_feedback"):
        raise PermissionDenied
    if action == "delete":
        done = bool(Feedback.objects.filter(turn=turn, given_at=given_at).delete()[0])
    else:
        done = clearing.mark_rating(
            turn, given_at, handled=action == "handle", by=request.user.get_username()
        )
    if done:
        said = {"handle": "Marked as handled.", "reopen": "Put back.", "delete": "Deleted the rating."}
        messages.success(request, said[action])
    else:
        messages.warning(
            request, "That rating has changed since the list was loaded, so it was left as it is."
        )
