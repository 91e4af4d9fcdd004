"""What Celery does for `shadow`. Every worker imports this, so each task imports what it needs."""

from celery import shared_task

# Past every deadline that the settings allow. Only an engine that blocks its event loop gets this far.
KILL_AFTER_SECONDS = 1800


@shared_task(time_limit=KILL_AFTER_SECONDS)
def run_shadows() -> None:
    from shadow.runs import worker

    worker.run_pending()


@shared_task
def run_evaluations() -> None:
    from shadow.evaluation import saved

    saved.run_pending()


@shared_task
def run_deploys() -> None:
    from shadow.models import Deploy

    if Deploy.objects.filter(status=Deploy.Status.PENDING).exists():
        from shadow import deploys  # Only now, as the parsers are no use to an idle worker.

        deploys.run_pending()
