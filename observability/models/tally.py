"""Running totals for Prometheus."""

from django.db import models


class Tally(models.Model):
    """The one row that stands in for old and deleted chat logs, so that counters never fall."""

    through = models.DateTimeField(null=True, blank=True)
    """Every turn that began before this is in `groups`."""
    groups = models.JSONField(default=list)
    """Pairs of a `Kind` and its `Sums`: see `observability.metrics.totals`."""

    class Meta:
        db_table = "tally"
        default_permissions = ()

    def __str__(self) -> str:
        return f"Totals through {self.through}"
