"""What alerts remember."""

from datetime import timedelta

from django.db import models
from django.utils import timezone


class AlertLedger(models.Model):
    """The one row that holds the site's `Ledger`, as JSON."""

    data = models.BinaryField()

    class Meta:
        db_table = "alert_ledger"
        default_permissions = ()

    def __str__(self) -> str:
        return "The ledger of alerts"

    @classmethod
    def read(cls) -> bytes:
        return bytes(cls.objects.values_list("data", flat=True).first() or b"")

    @classmethod
    def write(cls, data: bytes) -> None:
        cls(pk=1, data=data).save()


class Silence(models.Model):
    """How long a kind of worker has taken no task. Only the time when a server was up counts."""

    class Worker(models.TextChoices):
        QUICK = "quick"
        SLOW = "slow"

    worker = models.TextField(primary_key=True, choices=Worker)
    length = models.DurationField(default=timedelta)
    counted_at = models.DateTimeField(default=timezone.now)

    class Meta:
        db_table = "silences"
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.worker}: {self.length}"

    @classmethod
    def lengthen(cls, period: timedelta) -> None:
        """Once a period, however many machines call it."""
        Silence.objects.bulk_create(map(Silence, cls.Worker), ignore_conflicts=True)
        due = cls.objects.filter(counted_at__lte=timezone.now() - period)
        due.update(length=models.F("length") + period, counted_at=timezone.now())

    @classmethod
    def end(cls, worker: "Silence.Worker") -> None:
        cls.objects.filter(pk=worker).update(length=timedelta())
