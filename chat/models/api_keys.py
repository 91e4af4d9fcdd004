"""The keys that programs call with."""

import hashlib
import secrets

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator
from django.db import models
from django.utils import timezone

VISITOR_PREFIX = "key:"
"""With the key's name, this is the `visitor` of its turns."""


class ApiKey(models.Model):
    class Scope(models.TextChoices):
        ASK = "ask", "Ask: ask, search and read, as a visitor may"
        SYNC = "sync", "Sync: sync a source, and nothing else"
        STAFF = "staff", "Staff: whatever its owner may do"

    name = models.SlugField(
        db_index=False, help_text="Letters, digits, hyphens and underscores. It labels the key's traffic."
    )
    scope = models.CharField(choices=Scope, default=Scope.ASK)
    daily_limit = models.PositiveIntegerField(
        default=1000, validators=[MaxValueValidator(2_000_000_000)], help_text="Questions in a UTC day."
    )
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    digest = models.TextField(unique=True, editable=False)
    created_at = models.DateTimeField("made", default=timezone.now, editable=False)
    revoked_at = models.DateTimeField("revoked", null=True, editable=False)

    class Meta:
        db_table = "api_keys"
        verbose_name = "API key"
        default_permissions = ("add", "change", "view")
        constraints = [
            models.UniqueConstraint(
                fields=["name"], condition=models.Q(revoked_at=None), name="api_keys_name"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def in_force(cls) -> models.QuerySet["ApiKey"]:
        return cls.objects.filter(revoked_at=None)

    @staticmethod
    def digest_of(secret: str) -> str:
        """A secret has 256 random bits, so a salt or a slow hash would add nothing."""
        return hashlib.sha256(secret.encode()).hexdigest()

    @property
    def visitor(self) -> str:
        return VISITOR_PREFIX + self.name

    def issue(self) -> None:
        """Save a new key. Its `secret` is then on this instance, and nowhere else."""
        self.secret = f"askai_{secrets.token_urlsafe(32)}"
        self.digest = self.digest_of(self.secret)
        self.save()

    def clean(self) -> None:
        if self.pk is None and self.in_force().filter(name=self.name).exists():
            raise ValidationError(
                {"name": f"A key is already called {self.name}. Revoke it, or use another name."}
            )
