"""What the owner has set, and what has been used up."""

from django.db import models


class RagSettings(models.Model):
    """The one row that holds the values of `RagConfig` that differ from their defaults."""

    values = models.JSONField(default=dict)

    class Meta:
        db_table = "rag_settings"
        verbose_name = verbose_name_plural = "RAG settings"

    def __str__(self) -> str:
        return "RAG settings"


class ProviderKey(models.Model):
    provider = models.TextField(unique=True)
    encrypted = models.TextField()
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        db_table = "provider_keys"

    def __str__(self) -> str:
        return self.provider


class Counter(models.Model):
    """How much of something was used in one period: a visitor's questions, the site's tokens."""

    pk = models.CompositePrimaryKey("name", "period")
    name = models.TextField()
    period = models.DateTimeField()
    """When the period began."""
    used = models.BigIntegerField(default=0)
    held = models.BigIntegerField(default=0, db_default=0)
    """Reserved by runs under way."""

    class Meta:
        db_table = "counters"

    def __str__(self) -> str:
        return f"{self.name}: {self.used}"
