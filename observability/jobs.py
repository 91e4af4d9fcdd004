"""Working off rows that wait for a worker. Each has a `status` and a count of `attempts`."""

import logging
from collections.abc import Callable
from typing import TypeVar

from django.db.models import F, Model, QuerySet

from chat.pipeline.ports import describe
from chat.runtime import locks

logger = logging.getLogger(__name__)

Row = TypeVar("Row", bound=Model)


class JobError(Exception):
    """A failure that is no bug. Its message is shown as it stands."""


def run_pending(rows: QuerySet[Row], work: Callable[[Row], None], *, attempts: int, why_field: str) -> None:
    """Oldest first, and on one worker at a time. `work` marks its row done, or raises.

    A worker that dies leaves its row pending. One that always kills it must not block the rest, so each is
    tried only so many times.
    """
    with locks.exclusive(rows.model._meta.db_table) as held:
        while held and (row := rows.filter(status="pending").order_by("pk").first()):
            stored = rows.filter(pk=row.pk)
            try:
                if not stored.filter(attempts__lt=attempts).update(attempts=F("attempts") + 1):
                    raise JobError("The worker stopped each time that it tried.")
                work(row)
            except JobError as error:
                stored.update(status="failed", **{why_field: str(error)})
            except Exception as error:
                logger.exception("%s failed", row)
                stored.update(status="failed", **{why_field: describe(error)})
