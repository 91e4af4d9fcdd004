"""Starting an evaluation of a saved dataset, and reading its report."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, Min, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from chat.turn import saved_settings
from observability import disclosure, extensions
from observability.admin.readonly import RecordAdmin
from shadow.admin.case_form import Lines
from shadow.models import Deploy, SavedDataset, SavedEvaluation


@extensions.backlogs.add("Evaluations")
def backlog() -> extensions.Backlog:
    pending = SavedEvaluation.objects.filter(status=SavedEvaluation.Status.PENDING)
    unstarted = Min("requested_at", filter=Q(attempts=0))  # One that runs for an hour is not stuck.
    return extensions.Backlog(**pending.aggregate(waiting=Count("*"), oldest=unstarted))


@extensions.backlogs.add("Syncs for deploys")
def deploys_backlog() -> extensions.Backlog | None:
    pending = Deploy.objects.filter(status=Deploy.Status.PENDING)
    found = extensions.Backlog(**pending.aggregate(waiting=Count("*"), oldest=Min("requested_at")))
    return found if found.waiting else None


class StartForm(forms.ModelForm[SavedEvaluation]):
    dataset = forms.ModelChoiceField(
        SavedDataset.objects.all(),
        help_text="A worker asks every case. With a model, that spends tokens from the evaluation budget.",
    )
    changes = Lines("Settings to try", "Such as hyde_enabled=true. They are not saved.", lists=False)

    class Meta:
        model = SavedEvaluation
        fields = ("dataset", "against", "changes")
        help_texts = {
            "against": "The saved settings and the baseline each ask every case a second time.",
        }

    def clean_dataset(self) -> SavedDataset:
        dataset: SavedDataset = self.cleaned_data["dataset"]
        if not dataset.cases.exists():
            raise forms.ValidationError("This dataset has no cases yet.")
        return dataset

    def clean_changes(self) -> list[str]:
        changes: list[str] = self.cleaned_data["changes"]
        try:
            saved_settings.parse(changes)
        except saved_settings.SettingError as error:
            raise forms.ValidationError(str(error)) from None
        return changes


@admin.register(SavedEvaluation)
class EvaluationAdmin(RecordAdmin[SavedEvaluation]):
    form = StartForm
    page_template = "admin/shadow/evaluation.html"
    ordering = ["-pk"]
    list_display = ["__str__", "dataset", "result", "tried", "requested_by", "requested_at"]
    list_filter = ["dataset"]
    guarded_fields = ["conclusion", "summary"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[SavedEvaluation]:
        return super().get_queryset(request).select_related("dataset")

    def has_view_permission(self, request: HttpRequest, obj: SavedEvaluation | None = None) -> bool:
        return request.user.has_perms(["shadow.view_savedevaluation", "shadow.view_savedcase"])

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request) and request.user.has_perm("shadow.add_savedevaluation")

    def has_delete_permission(self, request: HttpRequest, obj: SavedEvaluation | None = None) -> bool:
        """Django asks this before it deletes a dataset, too."""
        return request.user.has_perm("shadow.delete_saveddataset")

    def get_fields(self, request: HttpRequest, obj: SavedEvaluation | None = None) -> list[Any]:
        # A setting can name a model to pay for, or an engine to import.
        may_try = request.user.has_perm("chat.change_ragsettings")
        return ["dataset", "against", *(["changes"] if may_try else [])]

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = super().get_form(request, *args, **kwargs)
        if "changes" not in self.get_fields(request):
            del form.base_fields["changes"]
        return form

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().add_view(request, extra_context={"title": "Start an evaluation"})

    def save_model(self, request: HttpRequest, obj: SavedEvaluation, form: Any, change: bool) -> None:
        obj.requested_by = request.user.get_username()
        obj.save()

    def response_add(self, request: HttpRequest, obj: SavedEvaluation, *args: Any, **kwargs: Any) -> Any:
        return redirect("admin:shadow_savedevaluation_change", obj.pk)

    def page_context(self, request: HttpRequest, row: SavedEvaluation) -> dict[str, Any]:
        from shadow.evaluation import report, saved  # Every command imports the admin, and needs neither.

        may = request.user.has_perm
        shown = report.context(saved.load(row), may) if row.summary else {}
        conclusion = row.conclusion if may(disclosure.TO_SEE_PROMPTS) else self.result(row)
        return shown | {"row": row, "conclusion": conclusion, "title": f"{row} of {row.dataset}"}

    @admin.display(description="Result")
    def result(self, row: SavedEvaluation) -> str:
        if row.summary and row.summary["complete"]:
            return row.conclusion
        return disclosure.opening(row.conclusion) or ("Running" if row.attempts else "Queued")

    @admin.display(description="Settings tried")
    def tried(self, row: SavedEvaluation) -> str:
        return ", ".join(row.changes)
