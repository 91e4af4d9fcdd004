"""What each turn leaves behind."""

import uuid

import msgspec
from django.contrib.postgres.indexes import GinIndex, OpClass
from django.db import models
from django.db.models.functions import Upper
from django.utils import timezone

from chat.models.api_keys import VISITOR_PREFIX
from chat.models.threads import Checkpoint, Thread
from chat.pipeline.run import Outcome, Run


class ChatLog(models.Model):
    class Status(models.TextChoices):
        RUNNING = "running"
        COMPLETED = "completed"
        FAILED = "failed"
        ABANDONED = "abandoned"  # The visitor left.
        INTERRUPTED = "interrupted"  # The server did.

    class Scope(models.TextChoices):
        PRODUCTION = "production"
        ADMIN = "admin"
        EVAL = "eval"

    id = models.UUIDField("trace id", primary_key=True, default=uuid.uuid4)
    thread = models.ForeignKey(Thread, models.CASCADE, related_name="turns")
    position = models.PositiveIntegerField(null=True, blank=True)
    """Its place among the thread's completed turns, from 1."""
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    deadline = models.DateTimeField()
    visitor = models.TextField(blank=True)
    """A keyed hash of the address, or an API key's `visitor`. Empty for staff who use no key."""
    address_unreliable = models.BooleanField(default=False)
    """A forwarding header came from a peer that is not a trusted proxy."""
    scope = models.TextField(choices=Scope, default=Scope.PRODUCTION)
    cache_mode = models.TextField(default="default")
    engine = models.TextField(default="builtin")
    question = models.TextField()
    page_url = models.TextField("page", blank=True)
    """The indexed page that the visitor was on. The address that they sent is not kept."""
    input_checkpoint = models.ForeignKey(
        Checkpoint,
        models.DO_NOTHING,
        null=True,
        blank=True,
        db_constraint=False,
        db_index=False,
        related_name="+",
    )
    input_turns = models.JSONField(default=list, blank=True)
    """Trace ids of the turns that this one had as history."""
    transcript = models.UUIDField(null=True, blank=True)
    """For a caller that sends the history itself: a hash of it, with this question and answer added."""
    index_version = models.BigIntegerField(default=0)

    status = models.TextField(choices=Status, default=Status.RUNNING)
    outcome = models.TextField(
        choices=[(o.value, o.replace("_", " ").capitalize()) for o in Outcome], blank=True
    )
    standalone_question = models.TextField(blank=True)
    answer = models.TextField(blank=True)
    sources = models.JSONField(default=list, blank=True)
    """`{"title", "url", "slug"}` for each cited page."""
    related = models.JSONField(default=list, blank=True)
    gaps = models.JSONField(default=list, blank=True)
    focus = models.JSONField(null=True, blank=True)
    """The `Focus` that the next turn starts from."""
    confidence = models.FloatField(null=True, blank=True)
    answer_relevance = models.FloatField(null=True, blank=True)
    intent_alignment = models.FloatField(null=True, blank=True)
    drift_detected = models.BooleanField(null=True, blank=True)
    evidence_count = models.PositiveIntegerField(default=0)
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    provider_failures = models.PositiveIntegerField(default=0)
    run_start_ms = models.FloatField(default=0)
    """From `created_at` to the start of the run, which the steps are timed from."""
    duration_ms = models.FloatField(null=True, blank=True)
    error = models.TextField(blank=True)
    """For staff only."""

    # A hit outlives its entry and the run that wrote it, so neither link is a constraint.
    cache_entry = models.ForeignKey(
        "chat.CacheEntry", models.DO_NOTHING, null=True, blank=True, db_constraint=False, related_name="hits"
    )
    cached_from = models.ForeignKey(
        "self", models.DO_NOTHING, null=True, blank=True, db_constraint=False, related_name="served_again"
    )
    cache_similarity = models.FloatField(null=True, blank=True)
    shared = models.BooleanField(default=False)
    """It waited for the run of `cached_from`. If that wrote no entry, `cache_entry` has its trace id too."""

    class Meta:
        db_table = "chat_logs"
        indexes = [
            models.Index(fields=["deadline"], condition=models.Q(status="running"), name="chat_logs_running"),
            models.Index(  # Spares the overview the table, which is ten times the size.
                fields=["scope", "created_at"],
                include=[
                    *("status", "outcome", "cache_entry", "duration_ms", "address_unreliable"),
                    *("input_tokens", "output_tokens", "provider_failures"),
                ],
                name="chat_logs_traffic",
            ),
            models.Index(
                fields=["transcript"],
                condition=models.Q(transcript__isnull=False),
                name="chat_logs_transcript",
            ),
            GinIndex(OpClass(Upper("question"), name="gin_trgm_ops"), name="chat_logs_question"),
        ]

    def __str__(self) -> str:
        return self.trace_id

    @property
    def trace_id(self) -> str:
        return self.id.hex

    @property
    def cached(self) -> bool:
        return self.cache_entry_id is not None

    @property
    def api_key(self) -> str:
        """The name of the key that it was asked with, if any."""
        return self.visitor.partition(VISITOR_PREFIX)[2]


class Step(models.Model):
    """A `StepReport`, kept after the recording has been pruned."""

    turn = models.ForeignKey(ChatLog, models.CASCADE, related_name="steps")
    position = models.PositiveSmallIntegerField()
    name = models.TextField()
    status = models.TextField()
    mapping = models.TextField()
    start_ms = models.FloatField()
    duration_ms = models.FloatField()
    details = models.JSONField(default=dict)
    error = models.TextField(blank=True)

    class Meta:
        db_table = "steps"
        ordering = ["position"]

    def __str__(self) -> str:
        return self.name


class Recording(models.Model):
    """A `Run` as JSON: every input and model reply of a turn that reached the pipeline. Staff only."""

    turn = models.OneToOneField(ChatLog, models.CASCADE, primary_key=True, related_name="recording")
    data = models.JSONField()

    class Meta:
        db_table = "recordings"

    def __str__(self) -> str:
        return f"Recording of {self.turn_id.hex}"

    def load(self) -> Run:
        return msgspec.convert(self.data, Run)
