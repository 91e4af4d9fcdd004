"""What Celery does for `observability`. Every worker imports this, so each task imports what it needs."""

from celery import shared_task


@shared_task
def run_investigations() -> None:
    from observability import investigations

    investigations.run_pending()


@shared_task
def review_turns() -> None:
    from observability.review import filing, rechecks

    filing.catch_up()
    rechecks.catch_up()


@shared_task
def check_fixes() -> None:
    from observability.models import Fix

    if Fix.in_force().exists():
        from observability.fixes import cases

        cases.check_due(seconds=10)  # What is left waits for the next sweep, so that trials are not held up.


@shared_task
def export_to_langfuse() -> None:
    from observability.export import outbox

    if outbox.enabled():
        from observability.export import sender

        sender.drain()


@shared_task
def prune() -> None:
    from observability import retention

    retention.prune()


@shared_task
def quick_worker_lives() -> None:
    from observability.models import Silence

    Silence.end(Silence.Worker.QUICK)


@shared_task
def slow_worker_lives() -> None:
    from observability.models import Silence

    Silence.end(Silence.Worker.SLOW)
