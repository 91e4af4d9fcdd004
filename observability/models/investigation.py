"""Replays and diagnoses that were asked for in the console."""

from django.db import models
from django.utils import timezone

from chat.models import ChatLog


class Investigation(models.Model):
    class Kind(models.TextChoices):
        REPLAY = "replay"
        DIAGNOSIS = "diagnosis"
        TRIAL = "trial"  # Of remedies.

    class Status(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        FAILED = "failed"

    turn = models.ForeignKey(ChatLog, models.CASCADE, related_name="investigations")
    kind = models.TextField(choices=Kind)
    options = models.JSONField(default=dict)
    """A replay's `Changes`, a diagnosis's `Expectation`, or a `Trial`."""
    status = models.TextField(choices=Status, default=Status.PENDING, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    report = models.JSONField(null=True, blank=True)
    """A `Replay`, a `Diagnosis`, or a trial's `Findings`."""
    error = models.TextField(blank=True)
    requested_at = models.DateTimeField(default=timezone.now)

    class Meta:
        db_table = "investigations"
        ordering = ["-requested_at"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} of {self.turn_id.hex}"
