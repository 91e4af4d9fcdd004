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


class Claim(models.Model):
    """The turn that last set out to answer a question, whose run others who ask it may share."""

    key = models.UUIDField(primary_key=True)
    """As a cache entry's."""
    turn = models.UUIDField()
    index_version = models.BigIntegerField()
    held_until = models.DateTimeField()
    """Renewed while the run goes on, so that a killed process keeps nobody waiting."""
    wanted_until = models.DateTimeField(null=True, blank=True)
    """Renewed by those who wait, so that the run goes on if its own visitor leaves."""

    class Meta:
        db_table = "claims"

    def __str__(self) -> str:
        return f"Claim of {self.turn.hex}"
