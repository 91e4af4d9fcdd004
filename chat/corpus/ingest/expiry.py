"""How long a page that can no longer be read is still shown."""

from collections.abc import Collection
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from chat.corpus.index import store
from chat.corpus.sources import Source

GRACE = timedelta(days=7)
"""Time for an owner to notice a fault and mend it, a weekend included."""


@transaction.atomic
def age(source: Source, unreadable: Collection[str]) -> tuple[dict[str, datetime], int]:
    """Mark the pages at these locations as stale, and remove those that have been so for too long.

    Returns when each of the rest expires, and the number removed.
    """
    pages, now = source.pages.filter(location__in=unreadable), timezone.now()
    pages.filter(expires_at=None).update(expires_at=now + GRACE)
    if overdue := list(pages.filter(expires_at__lte=now).values_list("pk", flat=True)):
        store.apply(source, [], overdue)
    return {at: end for at, end in pages.values_list("location", "expires_at") if end}, len(overdue)
