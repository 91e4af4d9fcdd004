"""What visitors thought of an answer."""

from django.db import models
from django.utils import timezone

from chat.models import ChatLog


class Feedback(models.Model):
    """One row a turn: a visitor who changes their mind overwrites it."""

    class Rating(models.TextChoices):
        UP = "up", "Helpful"
        DOWN = "down", "Not helpful"

    turn = models.OneToOneField(ChatLog, models.CASCADE, primary_key=True, related_name="feedback")
    rating = models.TextField(choices=Rating)
    note = models.TextField(blank=True)
    given_at = models.DateTimeField(default=timezone.now, db_index=True)
    """When the visitor last changed it. Staff never move it."""
    handled = models.BooleanField(default=False)
    """Staff have dealt with it. A change by the visitor opens it again."""

    class Meta:
        db_table = "feedback"
        verbose_name_plural = "feedback"

    def __str__(self) -> str:
        return f"Feedback on {self.turn_id.hex}"
