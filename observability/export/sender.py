"""Draining the outbox."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from chat.runtime import locks
from observability.export import batches, outbox
from observability.export.client import LangfuseError, RejectedError
from observability.models import Export

logger = logging.getLogger(__name__)

BATCH_SIZE = 100  # Reading a batch back names its traces in the URL, and proxies take 8 KB of that.
SWEEP_SECONDS = 10  # Then the lock is let go, for an erasure or a shutdown.
MAX_PAUSE_SECONDS = 4  # One small request this often is no load, and finds Langfuse soon after it is back.
MAX_RETRY_AFTER_SECONDS = 300
_NO_SUCH_API = (404, 405)  # Only an upgrade or another address will help.


@dataclass
class Lane:
    """Exports that use the same endpoints. Langfuse limits each endpoint apart, so each lane waits apart."""

    rows: Q
    send: Callable[[Sequence[Export]], None]
    related: str
    failures: int = 0
    paused_until: float = 0

    def advance(self, waiting: QuerySet[Export]) -> bool:
        """Send one batch. False if there is no more to do for now."""
        if time.monotonic() < self.paused_until or not (batch := self._next_batch(waiting)):
            return False
        try:
            self.send(batch)
        except LangfuseError as error:
            batches.note_failure(batch, error)
            if isinstance(error, RejectedError):
                return len(batch) > 1 or batch[0].stuck  # Should it reject everything, go slowly.
            self._pause(error)
            return False
        self.failures = 0
        return True

    def _next_batch(self, waiting: QuerySet[Export]) -> list[Export]:
        """Those that have failed least go first, and no more of them than any one may be sent with."""
        due = waiting.filter(self.rows, given_up=False).exclude(not_before__gt=timezone.now())
        batch: list[Export] = []
        size = BATCH_SIZE
        for export in due.select_related(self.related).order_by("attempts", "pk")[:BATCH_SIZE]:
            size = min(size, export.batch_size or size)
            if len(batch) >= size:
                break
            batch.append(export)
        return batch

    def _pause(self, error: LangfuseError) -> None:
        if not self.failures:
            logger.warning("Exports wait until Langfuse works again: %s", error)
        backoff = min(
            2**self.failures, MAX_RETRY_AFTER_SECONDS if error.status in _NO_SUCH_API else MAX_PAUSE_SECONDS
        )
        self.paused_until = time.monotonic() + max(backoff, min(error.retry_after, MAX_RETRY_AFTER_SECONDS))
        self.failures += 1


LANES = (
    Lane(Q(kind=Export.Kind.TRACE, in_doubt=False), batches.send_traces, "turn__thread"),
    Lane(Q(kind=Export.Kind.TRACE, in_doubt=True), batches.send_traces, "turn__thread"),
    Lane(~Q(kind=Export.Kind.TRACE), batches.send_scores, "turn__feedback"),
)


def drain() -> None:
    """Send what waits now. Later rows are left to the next sweep, so that they go in large batches."""
    with locks.exclusive(outbox.LOCK) as held:
        waiting = Export.objects.filter(pk__lte=Export.objects.aggregate(last=Max("pk", default=0))["last"])
        lanes, deadline = list(LANES), time.monotonic() + SWEEP_SECONDS
        while held and lanes and time.monotonic() < deadline:
            lanes = [lane for lane in lanes if lane.advance(waiting)]
