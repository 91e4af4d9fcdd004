"""Stored answers."""

import uuid

from django.db import models
from django.utils import timezone
from pgvector.django import HalfVectorField

from chat.models.turns import ChatLog


class CacheEntry(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    key = models.UUIDField(unique=True)
    """A hash of the question and of what shaped the answer: models, prompts, settings, language, page."""
    signature = models.UUIDField(db_index=True)
    """Like `key`, but shared by all the wordings that could mean the same."""
    question = models.TextField()
    vector = HalfVectorField(null=True, blank=True)
    turn = models.ForeignKey(ChatLog, models.CASCADE, related_name="cache_entries")
    """The run that wrote it."""
    answer = models.TextField()
    outcome = models.TextField()
    confidence = models.FloatField(null=True, blank=True)
    sources = models.JSONField(default=list)
    gaps = models.JSONField(default=list)
    focus = models.JSONField(null=True, blank=True)
    basis = models.JSONField()
    """The searches behind the answer, and a hash of what they found."""
    index_version = models.BigIntegerField()
    """The latest version of the index on which the basis is known to hold."""
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        db_table = "cache_entries"
        verbose_name_plural = "cache entries"

    def __str__(self) -> str:
        return self.question
