"""The outbox for Langfuse."""

from django.db import models
from django.utils import timezone

from chat.models import ChatLog


class Export(models.Model):
    """Something about a turn that Langfuse has yet to accept. What to send is read when it is sent."""

    class Kind(models.TextChoices):
        TRACE = "trace"
        SCORES = "scores"  # The Critic's. A trace's row becomes this once its spans are accepted.
        FEEDBACK = "feedback"

    turn = models.ForeignKey(ChatLog, models.CASCADE, related_name="exports")
    kind = models.TextField(choices=Kind, default=Kind.TRACE)
    queued_at = models.DateTimeField(default=timezone.now)
    not_before = models.DateTimeField(null=True, blank=True)
    attempts = models.PositiveIntegerField("failed attempts", default=0)
    batch_size = models.PositiveSmallIntegerField(null=True, blank=True)
    """Half of the last batch that failed with it, so that a row that spoils its batches ends up alone."""
    in_doubt = models.BooleanField(default=False)
    """Its spans were sent, and no reply said whether they arrived."""
    stuck = models.BooleanField(default=False)
    """It failed for a reason of its own, not because Langfuse was unavailable."""
    given_up = models.BooleanField(default=False)
    """It is stuck, and is tried again only if staff ask."""
    error = models.TextField(blank=True)

    class Meta:
        db_table = "exports"
        indexes = [models.Index(fields=["attempts", "id"], name="exports_in_order")]
        verbose_name = "Langfuse export"

    def __str__(self) -> str:
        return f"{self.get_kind_display()} of {self.turn_id.hex}"
