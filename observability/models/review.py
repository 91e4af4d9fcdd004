"""Doubtful turns, and the groups in which the owner reviews them."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from chat.models import ChatLog


class Review(models.Model):
    """A group of doubts. It holds nobody's words, so that they all go when their turns do."""

    arrivals = models.PositiveIntegerField(default=0)
    """Each doubt that joins it, or is rated again, takes the next number as its position."""

    class Meta:
        db_table = "reviews"
        default_permissions = ()
        verbose_name = verbose_name_plural = "review"

    def __str__(self) -> str:
        return f"Group {self.pk}"


class Doubt(models.Model):
    class Reason(models.TextChoices):
        RATED_DOWN = "rated_down"
        ASKED_AGAIN = "asked_again"
        DECLINED = "declined"
        DEGRADED = "degraded"
        BARELY_PASSED = "barely_passed"
        INCOMPLETE = "incomplete"

    class State(models.TextChoices):
        OPEN = "open"
        DISMISSED = "dismissed"
        MENDED = "mended"
        ANSWERED = "answered"
        CHANGED = "changed"
        FOUND = "found"

    turn = models.OneToOneField(ChatLog, models.CASCADE, primary_key=True, related_name="doubt")
    review = models.ForeignKey(Review, models.CASCADE, null=True, blank=True, related_name="doubts")
    """None if there is nothing to review after all: a declined greeting, or a rating that was taken back."""
    position = models.PositiveIntegerField(default=0)
    reasons = ArrayField(models.TextField(choices=Reason), default=list)
    rated_at = models.DateTimeField(null=True, blank=True)
    """The `given_at` of the thumbs down that it was filed with."""

    # Copied from the log, so that ranking the groups reads this table alone.
    asked_at = models.DateTimeField(db_index=True)
    visitor = models.TextField()
    subject = models.TextField()
    """The opening of the standalone question, or of what the Critic found missing."""

    words = ArrayField(models.TextField(), default=list)
    vector = models.BinaryField(default=b"")
    vector_model = models.TextField(blank=True)

    state = models.TextField(choices=State, default=State.OPEN)
    cleared_at = models.DateTimeField(null=True, blank=True)
    cleared_by = models.TextField(blank=True)
    checked_with = models.TextField(blank=True)
    """The index and settings under which it was last rechecked."""
    new_evidence = models.BooleanField(default=False)
    """Search then found a passage that its run lacked."""

    class Meta:
        db_table = "doubts"
        default_permissions = ()

    def __str__(self) -> str:
        return f"Doubt about {self.turn_id.hex}"


class RepeatSearch(models.Model):
    """The one row that says how far turns have been searched for repeats, and for narrow quotes."""

    through = models.DateTimeField()

    class Meta:
        db_table = "repeat_search"
        default_permissions = ()

    def __str__(self) -> str:
        return f"Searched through {self.through}"
