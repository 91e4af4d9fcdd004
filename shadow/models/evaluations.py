"""Evaluations of saved datasets, and what the deploy gate remembers."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from shadow.models.datasets import SavedCase, SavedDataset


class SavedEvaluation(models.Model):
    class Against(models.TextChoices):
        PREVIOUS = "previous", "The previous evaluation"
        CURRENT = "current", "The saved settings"
        BASELINE = "baseline", "The baseline"

    class Status(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        FAILED = "failed"

    dataset = models.ForeignKey(SavedDataset, models.CASCADE, related_name="evaluations")
    changes = ArrayField(models.TextField(), default=list, blank=True)
    """`KEY=VALUE` for each setting that it tries."""
    against = models.CharField("compare with", choices=Against, default=Against.PREVIOUS, blank=True)
    requested_by = models.TextField("started by")
    requested_at = models.DateTimeField("started", default=timezone.now)
    status = models.TextField(choices=Status, default=Status.PENDING, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    conclusion = models.TextField(blank=True)
    """Or why it failed."""
    summary = models.JSONField(null=True, blank=True)
    """The `Evaluation`, less its results."""

    class Meta:
        db_table = "evaluations"
        default_permissions = ("add", "view")
        verbose_name = "evaluation"

    def __str__(self) -> str:
        return f"Evaluation {self.pk}"


class SavedResult(models.Model):
    """It may quote a visitor, so it is a row that goes when its case is erased."""

    evaluation = models.ForeignKey(SavedEvaluation, models.CASCADE, related_name="results")
    case = models.ForeignKey(SavedCase, models.CASCADE, related_name="results")
    result = models.JSONField()
    reference = models.JSONField(null=True, blank=True)
    """The `Result` that it was compared with."""

    class Meta:
        db_table = "evaluation_results"
        default_permissions = ()
        verbose_name = "evaluation result"

    def __str__(self) -> str:
        return f"Result of case {self.case_id}"


class PassedCase(models.Model):
    digest = models.TextField(primary_key=True)
    """Of what the case asks and expects."""

    class Meta:
        db_table = "passed_cases"
        default_permissions = ()

    def __str__(self) -> str:
        return self.digest
