"""What Celery does for `observability`. Every worker imports this, so each task imports what it needs."""

from celery import shared_task


@shared_task(queue="shadow")
def run_investigations() -> None:
    from observability import investigations

    investigations.run_pending()
