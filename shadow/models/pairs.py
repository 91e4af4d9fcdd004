"""A turn's answer, beside the baseline's answer to the same input."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Literal, Self

import msgspec
from django.db import models
from django.utils import timezone

from chat.models import ChatLog
from chat.pipeline.run import Critique, Run

SideName = Literal["primary", "baseline"]


@dataclass(frozen=True, slots=True)
class Side:
    """Half of a pair. Each field is the column `primary_<field>` or `baseline_<field>`."""

    response: str
    confidence: float | None
    """The run's own. The baseline has no Critic, and so no confidence."""
    outcome: str
    sources: list[dict[str, str]]
    settings: dict[str, Any]
    duration_ms: float
    tokens: int
    judgement: Critique | None = None

    @classmethod
    def of(cls, run: Run, judgement: Critique | None = None) -> Self | None:
        if (result := run.result) is None:
            return None
        sources = [{"title": page.title, "url": page.url, "slug": page.slug} for page in result.sources]
        settings, tokens = dataclasses.asdict(run.input.config), run.usage.input + run.usage.output
        answer = result.answer, result.confidence, result.outcome, sources
        return cls(*answer, settings, run.duration_ms, tokens, judgement)


def columns(name: SideName, side: Side | None) -> dict[str, Any]:
    return {f"{name}_{field}": value for field, value in (msgspec.to_builtins(side) or {}).items()}


class ShadowRun(models.Model):
    class Status(models.TextChoices):
        PENDING = "pending"
        COMPLETED = "completed"
        FAILED = "failed"

    turn = models.OneToOneField(ChatLog, models.CASCADE, primary_key=True, related_name="shadow_run")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    finished_at = models.DateTimeField(null=True, blank=True)
    status = models.TextField(choices=Status, default=Status.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    index_changed = models.BooleanField(default=False)
    """The two runs may not have searched the same index, so the settings need not be why they differ."""

    primary_response = models.TextField(blank=True)
    primary_confidence = models.FloatField(null=True, blank=True)
    primary_outcome = models.TextField(blank=True)
    primary_sources = models.JSONField(default=list, blank=True)
    primary_settings = models.JSONField(default=dict, blank=True)
    primary_duration_ms = models.FloatField(null=True, blank=True)
    primary_tokens = models.PositiveIntegerField(default=0)
    primary_judgement = models.JSONField(null=True, blank=True)

    baseline_response = models.TextField(blank=True)
    baseline_confidence = models.FloatField(null=True, blank=True)
    baseline_outcome = models.TextField(blank=True)
    baseline_sources = models.JSONField(default=list, blank=True)
    baseline_settings = models.JSONField(default=dict, blank=True)
    baseline_duration_ms = models.FloatField(null=True, blank=True)
    baseline_tokens = models.PositiveIntegerField(default=0)
    baseline_judgement = models.JSONField(null=True, blank=True)

    judge_model = models.TextField(blank=True)
    judge_tokens = models.PositiveIntegerField(default=0)
    judge_error = models.TextField(blank=True)

    class Meta:
        db_table = "shadow_runs"
        indexes = [
            models.Index(
                fields=["created_at"], condition=models.Q(status="pending"), name="shadow_runs_pending"
            )
        ]

    def __str__(self) -> str:
        return f"Shadow pair {self.turn_id.hex[:8]}"

    @property
    def primary(self) -> Side | None:
        return self._side("primary")

    @property
    def baseline(self) -> Side | None:
        return self._side("baseline")

    def _side(self, name: SideName) -> Side | None:
        values = {field.name: getattr(self, f"{name}_{field.name}") for field in dataclasses.fields(Side)}
        return msgspec.convert(values, Side) if values["outcome"] else None
