"""Conversations, and the checkpoints that keep long ones short."""

import re
import uuid

from django.db import models
from django.utils import timezone

_UUID = re.compile(r"[0-9a-f]{8}(-?)(?:[0-9a-f]{4}\1){3}[0-9a-f]{12}", re.IGNORECASE)


def is_uuid(name: str) -> bool:
    return _UUID.fullmatch(name) is not None


class Thread(models.Model):
    id = models.UUIDField("key", primary_key=True)
    """The internal key, safe for log lines and exports: a one-way hash of the name and its owner."""
    name = models.TextField("thread id")
    """What the client calls it. In UUID form it is a secret: whoever holds it continues the thread."""
    by_staff = models.BooleanField(default=False)
    forked_from = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, db_index=False, related_name="forks"
    )
    inherited = models.JSONField(null=True, blank=True)
    """A fork's starting `History`."""
    turn_count = models.PositiveIntegerField(default=0)
    """Completed turns. Each takes the next number as its position, in the order of their commits."""
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        db_table = "threads"
        indexes = [  # Every new visitor adds a row, which `db_index` would put in three indexes.
            models.Index(fields=["name"], name="threads_name"),
            models.Index(
                fields=["forked_from"], condition=models.Q(forked_from__isnull=False), name="threads_forks"
            ),
        ]

    def __str__(self) -> str:
        return self.label

    @property
    def label(self) -> str:
        """Its name, or its key where the name is a secret."""
        return self.id.hex if is_uuid(self.name) else self.name


class Checkpoint(models.Model):
    """Stands in for its own turn and for every turn up to position `through`."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    thread = models.ForeignKey(Thread, models.CASCADE, related_name="checkpoints")
    turn = models.OneToOneField("chat.ChatLog", models.CASCADE, related_name="checkpoint")
    through = models.PositiveIntegerField()
    summary = models.JSONField(default=list)
    """Earlier questions, oldest first."""
    question = models.TextField()
    standalone_question = models.TextField()
    answer = models.TextField()
    gaps = models.JSONField(default=list)
    estimated_tokens = models.PositiveIntegerField()
    """The estimate that crossed the threshold."""
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        db_table = "checkpoints"

    def __str__(self) -> str:
        return f"Checkpoint {self.id.hex[:8]}"
