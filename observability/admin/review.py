"""The Review page: doubtful turns by group, and every rating."""

from datetime import timedelta
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils import timezone

from observability import extensions
from observability.admin import ratings
from observability.lookup import NotFoundError
from observability.models import Review
from observability.review import clearing, signs
from observability.review.listing import Listing

GROUPS_A_PAGE, TURNS_A_PAGE = 25, 50
PERIODS = {"7": "7 days", "30": "30 days", "90": "90 days", "365": "A year"}


@extensions.backlogs.add("Doubtful turns to group")
def backlog() -> extensions.Backlog:
    return extensions.Backlog(signs.count_waiting())


def _sees_runs(request: HttpRequest) -> bool:
    return request.user.has_perm("chat.view_chatlog")


@admin.register(Review)
class ReviewAdmin(admin.ModelAdmin[Review]):
    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        return [
            path("", view(self.groups), name="observability_review_changelist"),
            path("<int:number>/", view(self.group), name="review_group"),
            path("ratings/", view(self.ratings), name="ratings"),
            path("ratings/<uuid:turn>/", view(self.ratings), name="ratings"),
        ]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return _sees_runs(request) or ratings.may_see(request)

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        return {"view": self.has_module_permission(request)}

    def groups(self, request: HttpRequest) -> HttpResponse:
        if request.method == "GET" and not _sees_runs(request) and ratings.may_see(request):
            return redirect("admin:ratings")
        listing = self._listing(request)
        if request.method == "POST":
            self._act(request)
            return redirect(request.get_full_path())
        reason = request.GET["reason"] if request.GET.get("reason") in listing.reasons else ""
        days = request.GET["days"] if request.GET.get("days") in PERIODS else ""
        since = timezone.now() - timedelta(days=int(days)) if days else None
        numbers = list(listing.numbers(reason, since))
        page = Paginator(numbers, GROUPS_A_PAGE).get_page(request.GET.get("page"))
        context = {
            "page": page,
            "groups": listing.groups(page),
            "reasons": listing.reasons,
            "reason": reason,
            "periods": PERIODS,
            "days": days,
            "waiting": signs.count_waiting(),
        }
        return self._render(request, "groups", context)

    def group(self, request: HttpRequest, number: int) -> HttpResponse:
        listing = self._listing(request)
        if not (found := listing.groups([number])):
            messages.warning(request, "That group has no turns left here.")
            return redirect("admin:observability_review_changelist")
        page = Paginator(listing.keys_in(number), TURNS_A_PAGE).get_page(request.GET.get("page"))
        context = {"group": found[0], "page": page, "turns": listing.turns(list(page))}
        return self._render(request, "group", context)

    def ratings(self, request: HttpRequest, **chosen: Any) -> HttpResponse:
        if not ratings.may_see(request):
            raise PermissionDenied
        if request.method == "POST":
            ratings.act(request)
            return redirect(request.get_full_path())
        return self._render(request, "ratings", ratings.context(request, **chosen))

    def _listing(self, request: HttpRequest) -> Listing:
        if not _sees_runs(request):
            raise PermissionDenied
        return Listing(cleared="cleared" in request.GET, ratings=ratings.may_see(request))

    def _render(self, request: HttpRequest, name: str, context: dict[str, Any]) -> TemplateResponse:
        shared = {
            "title": "Review",
            "cleared": "cleared" in request.GET,
            "sees_ratings": ratings.may_see(request),
        }
        return TemplateResponse(
            request, f"admin/review/{name}.html", self.admin_site.each_context(request) | shared | context
        )

    def _act(self, request: HttpRequest) -> None:
        if not request.user.has_perm("observability.change_feedback"):
            raise PermissionDenied
        if (number := request.POST.get("put_back", "")).isdecimal():
            opened = clearing.put_back(int(number))
            messages.success(request, f"Put back {opened:,} turn{pluralize(opened)}.")
            return
        dismissed = later = 0
        for listed_as in request.POST.get("dismiss", "").split():
            try:
                gone, stay = clearing.dismiss(listed_as, by=request.user.get_username())
            except NotFoundError as error:
                messages.warning(request, str(error))
            else:
                dismissed, later = dismissed + gone, later + stay
        messages.success(request, clearing.summary(dismissed, later))
