"""What the owner has done about wrong answers."""

from django.db import models
from django.utils import timezone


class Fix(models.Model):
    class State(models.TextChoices):
        UNCHECKED = "unchecked"
        HOLDS = "holds"
        BROKEN = "broken"
        PAGE_CHANGED = "page_changed"
        REPLACED = "replaced"  # By a later fix for the same question.
        UNDONE = "undone"

    remedy = models.JSONField()
    """A `Remedy`. Saving makes its wording of the question the owner's, and undoing forgets that."""
    case = models.JSONField(default=dict)
    """A `Case`: what each check expects."""
    settings_before = models.JSONField(default=dict)
    trace_id = models.UUIDField(db_index=True)
    """The turn that it was made for. A fix outlives it."""
    review = models.BigIntegerField(null=True, blank=True)
    """The group that it cleared from the Review page."""
    author = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    undone_by = models.TextField(blank=True)
    undone_at = models.DateTimeField(null=True, blank=True)

    state = models.TextField(choices=State, default=State.UNCHECKED)
    problem = models.TextField(blank=True)
    checked_at = models.DateTimeField(null=True, blank=True)
    checked_under = models.TextField(blank=True)
    """A hash of the index's version, the settings and the release."""
    model_calls = models.JSONField(default=list)
    """Of the last check. The next pays only for prompts that have changed."""

    class Meta:
        db_table = "fixes"
        verbose_name_plural = "fixes"
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Fix {self.pk}"

    @classmethod
    def in_force(cls) -> models.QuerySet["Fix"]:
        return cls.objects.filter(undone_at=None)

    @classmethod
    def in_trouble(cls) -> models.QuerySet["Fix"]:
        return cls.objects.filter(state__in=[cls.State.BROKEN, cls.State.PAGE_CHANGED])
