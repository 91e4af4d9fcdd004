"""Syncs that were asked for over HTTP, as a site's deploy does."""

from django.db import models
from django.utils import timezone

from chat.models import Source


class Deploy(models.Model):
    class Status(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        FAILED = "failed"  # The sync did, or a case.

    source = models.ForeignKey(Source, models.CASCADE, related_name="+")
    with_cases = models.BooleanField(default=False)
    requested_by = models.TextField()
    requested_at = models.DateTimeField(default=timezone.now)
    status = models.TextField(choices=Status, default=Status.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    pages = models.JSONField(null=True, blank=True)
    """What the sync did."""
    cases = models.JSONField(null=True, blank=True)
    """A verdict on each fix and each dataset. None of them quotes a visitor."""

    class Meta:
        db_table = "deploys"
        default_permissions = ()

    def __str__(self) -> str:
        return f"Deploy {self.pk}"
