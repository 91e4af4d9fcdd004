"""What Celery does for `chat`. Every worker imports this, so each task imports what it needs."""

from celery import shared_task


@shared_task
def sweep_turns() -> None:
    from chat.turn import sweep

    sweep.sweep()


@shared_task
def sync_sources() -> None:
    from chat.corpus.ingest import schedule

    schedule.sync_due()
