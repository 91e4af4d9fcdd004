"""One kind of traffic over a period, counted in equal slices of time."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.db import connection
from django.utils import timezone

from chat.models import ChatLog
from chat.pipeline.run import Outcome

ENDINGS = (*Outcome, *(status for status in ChatLog.Status.values if status != ChatLog.Status.COMPLETED))
"""How a turn ended: its outcome if it completed, or else its status."""


@dataclass(frozen=True, slots=True)
class Period:
    name: str
    step: timedelta
    steps: int
    label_format: str

    def starts(self) -> list[datetime]:
        """When each slice began. The last is the one that is still going on."""
        now = timezone.now()
        latest = now - (now - datetime(2000, 1, 1, tzinfo=UTC)) % self.step
        return [latest - self.step * back for back in reversed(range(self.steps))]


PERIODS = {
    "day": Period("24 hours", timedelta(hours=1), 24, "H:i"),
    "week": Period("7 days", timedelta(hours=6), 28, "j M, H:i"),
    "month": Period("30 days", timedelta(days=1), 30, "j M"),
    "quarter": Period("90 days", timedelta(days=1), 90, "j M"),
}


@dataclass(frozen=True, slots=True)
class Figures:
    endings: tuple[int, ...] = (0,) * len(ENDINGS)
    hits: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    provider_failures: int = 0
    median_ms: float | None = None
    p95_ms: float | None = None
    """Like the median, of the runs that completed. Cache hits would hide how long the pipeline takes."""

    @property
    def turns(self) -> int:
        return sum(self.endings)

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def hit_percent(self) -> float | None:
        return 100 * self.hits / self.turns if self.turns else None


_RAN = "status = 'completed' AND cache_entry_id IS NULL"
_COUNTS = ", ".join(f"count(*) FILTER (WHERE ending = '{ending}')" for ending in ENDINGS)
_FIGURES = f"""
    SELECT slice, ARRAY[{_COUNTS}], count(*) FILTER (WHERE hit),
           sum(input_tokens), sum(output_tokens), sum(provider_failures),
           percentile_disc(0.5) WITHIN GROUP (ORDER BY ms), percentile_disc(0.95) WITHIN GROUP (ORDER BY ms)
    FROM (
        SELECT date_bin(%(step)s::interval, created_at, %(since)s) AS slice,
               cache_entry_id IS NOT NULL AS hit,
               CASE status WHEN 'completed' THEN outcome ELSE status END AS ending,
               CASE WHEN {_RAN} THEN duration_ms END AS ms, input_tokens, output_tokens, provider_failures
        FROM chat_logs WHERE scope = %(scope)s AND created_at >= %(since)s
    ) AS turns
    GROUP BY ROLLUP (slice) HAVING count(*) > 0
"""


def measure(scope: str, period: Period) -> tuple[Figures, dict[datetime, Figures]]:
    """The figures of the whole period, and of each slice by its start."""
    starts = period.starts()
    with connection.cursor() as cursor:
        cursor.execute(
            _FIGURES, {"scope": scope, "since": starts[0], "step": f"{period.step.total_seconds()} s"}
        )
        found = {start: Figures(tuple(endings), *rest) for start, endings, *rest in cursor.fetchall()}
    return found.get(None, Figures()), {start: found.get(start, Figures()) for start in starts}
