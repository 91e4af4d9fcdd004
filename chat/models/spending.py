"""Model tokens: those that runs may yet use, and those that they did."""

import uuid

from django.db import models
from django.utils import timezone

from chat.models.turns import ChatLog


class Reservation(models.Model):
    """Part of a counter's `held`, set aside for a run under way."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    run = models.UUIDField(db_index=True)
    counter = models.TextField()
    period = models.DateTimeField()
    tokens = models.BigIntegerField()
    prompt_tokens = models.BigIntegerField()
    """Those of the call that it was made for. They are charged if the run never settles."""
    deadline = models.DateTimeField()

    class Meta:
        db_table = "reservations"

    def __str__(self) -> str:
        return f"{self.tokens} of {self.counter}"


class Charge(models.Model):
    """The tokens of one model call. It outlasts the recording."""

    turn = models.ForeignKey(ChatLog, models.CASCADE, db_constraint=False, related_name="charges")
    """For a run outside any turn, such as a backtest's, an id that no log has."""
    created_at = models.DateTimeField(default=timezone.now)
    scope = models.TextField(choices=ChatLog.Scope)
    stage = models.TextField()
    model = models.TextField()
    input_tokens = models.BigIntegerField()
    output_tokens = models.BigIntegerField()
    estimated = models.BooleanField(default=True)
    """The provider gave no count: the call was cut short, or its reply had none."""

    class Meta:
        db_table = "charges"
        indexes = [models.Index(fields=["scope", "created_at"], name="charges_by_time")]

    def __str__(self) -> str:
        return f"{self.stage} ({self.model})"

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens
