"""The list of fixes, and the page for fixing a run."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.safestring import SafeString

from chat.models import ChatLog, Recording
from observability import extensions, lookup
from observability.fixes.remedies import Remedy
from observability.models import Fix

FIXES_A_PAGE = 50
TO_FIX = ("chat.view_chatlog", "chat.view_recording", "observability.add_fix")

# Trying and saving bring in the pipeline, which commands that merely load the admin can do without.


@extensions.run_panels.add("fixes", permission="observability.view_fix")
def fixes_of_run(request: HttpRequest, turn: ChatLog) -> SafeString | None:
    if not Fix.objects.exists():
        return None
    shaped, made = Fix.objects.filter(pk__in=_shaped(turn)), Fix.objects.filter(trace_id=turn.pk)
    context = {"shaped": _listed(shaped), "made": _listed(made)}
    return render_to_string("admin/fixes/of_run.html", context, request) if shaped or made else None


@extensions.document_sections.add("fixes", permission="observability.view_fix")
def fixes_section(turn: ChatLog, may: extensions.May) -> object:
    return _shaped(turn)


def _shaped(turn: ChatLog) -> list[int]:
    recording = Recording.objects.filter(turn=turn.cached_from_id or turn.pk).first()
    return recording.load().fixes if recording else []


def _listed(fixes: Iterable[Fix]) -> list[tuple[Fix, Remedy]]:
    return [(fix, Remedy.of(fix)) for fix in fixes]


@admin.register(Fix)
class FixAdmin(admin.ModelAdmin[Fix]):
    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        return [
            path("", view(self.fixes), name="observability_fix_changelist"),
            path("run/<str:trace_id>/", view(self.fix_run), name="observability_fix_run"),
        ]

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        return {"view": self.has_view_permission(request)}

    def fixes(self, request: HttpRequest) -> HttpResponse:
        if request.method == "POST" and self._acted_on_a_fix(request):
            return redirect(request.get_full_path())
        if not self.has_view_permission(request):
            raise PermissionDenied
        lists = {"trouble": Fix.in_trouble(), "undone": Fix.objects.exclude(undone_at=None)}
        shown = request.GET["show"] if request.GET.get("show") in lists else ""
        page = Paginator(lists.get(shown, Fix.in_force()), FIXES_A_PAGE).get_page(request.GET.get("page"))
        context = {"title": "Fixes", "shown": shown, "page": page, "fixes": _listed(page)}
        return self._render(request, "list", context | {"in_trouble": Fix.in_trouble().count()})

    def fix_run(self, request: HttpRequest, trace_id: str) -> HttpResponse:
        from observability.console import fix_page

        if not request.user.has_perms(TO_FIX):
            raise PermissionDenied
        try:
            page = fix_page.FixPage(request, lookup.find_turn(trace_id))
        except lookup.NotFoundError as error:
            raise Http404(error) from None
        if request.method == "POST":
            if self._acted_on_a_fix(request):
                return redirect(request.path)
            if anchor := page.act():
                return redirect(f"{request.path}#{anchor}")
        made = _listed(Fix.objects.filter(trace_id=page.log.pk))
        return self._render(request, "run", page.context() | {"made": made})

    def _acted_on_a_fix(self, request: HttpRequest) -> bool:
        from observability.fixes import saving

        action = "undo" if "undo" in request.POST else "confirm"
        if not (number := request.POST.get(action, "")).isdecimal():
            return False
        needed = ["observability.delete_fix" if action == "undo" else "observability.change_fix"]
        if Fix.objects.filter(pk=number).exclude(settings_before={}).exists():
            needed.append("chat.change_ragsettings")
        if not request.user.has_perms(needed):
            raise PermissionDenied
        try:
            if action == "undo":
                messages.success(
                    request, f"{saving.undo(int(number), by=request.user.get_username())} is undone."
                )
            else:
                messages.success(
                    request, f"{saving.confirm(int(number))} now rests on its pages as they are."
                )
        except lookup.NotFoundError as error:
            messages.warning(request, str(error))
        return True

    def _render(self, request: HttpRequest, name: str, context: dict[str, Any]) -> TemplateResponse:
        shared = self.admin_site.each_context(request) | {"opts": self.opts}
        return TemplateResponse(request, f"admin/fixes/{name}.html", shared | context)
