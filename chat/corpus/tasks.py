"""What Celery does for the index. Every worker imports this, so each task imports what it needs."""

import logging

from celery import shared_task

logger = logging.getLogger(__name__)

# A stopping worker waits for its task, and shadow runs share the worker.
SLICE_SECONDS = 30


@shared_task
def rebuild_index() -> None:
    from chat.corpus.index import rebuilding

    rebuilding.rebuild(SLICE_SECONDS)


@shared_task
def fill_vectors() -> None:
    from chat.corpus.index import vectors
    from chat.providers.errors import ProviderError

    try:
        vectors.fill(wait=False, seconds=SLICE_SECONDS)
    except ProviderError as error:
        logger.warning("Passages could not be embedded, and will be tried again: %s", error)
