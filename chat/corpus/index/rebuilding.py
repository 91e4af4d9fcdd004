"""Derives again what an older recipe derived from the passages.

Each shard is replaced in one transaction, so searches always find every passage, memory is bounded,
a sync waits for one shard at most, and a process that is killed loses only the shard in hand.
"""

import math
import time

from chat.corpus.index import postings, store
from chat.corpus.models import IndexState, Passage, Postings
from chat.text import recipes


def pending() -> list[int]:
    """The shards that await rebuilding."""
    shards = IndexState.objects.values_list("tokenising", flat=True).first() or {}
    return sorted(int(shard) for shard, version in shards.items() if version < recipes.TOKENISING)


def rebuild(seconds: float = math.inf) -> None:
    deadline = time.monotonic() + seconds
    while pending():
        with store.writing() as state:
            for shard in pending()[:1]:  # Asked again under the lock: another process may have done it.
                first = shard * postings.SHARD_SIZE
                passages = Passage.objects.filter(pk__gte=first, pk__lt=first + postings.SHARD_SIZE)
                Postings.objects.filter(shard=shard).delete()
                del state.tokenising[str(shard)]
                store.derive(state, [], list(passages.select_related("page").order_by("pk")))
        if time.monotonic() > deadline:
            return
