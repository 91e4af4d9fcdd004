"""The Celery app, and the schedule on which it sweeps.

Later work is a row in Postgres, so nothing calls `.delay()`: beat sends a task, which looks for its rows.
A lost message therefore loses nothing. Tasks name their queue: `@shared_task(queue="export")`.
"""

import os

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "askai.settings")

# Quick tasks get a worker of their own, so that minutes of embedding or shadow runs never hold them up.
QUICK_QUEUES = ("default", "export")
SLOW_QUEUES = ("index", "shadow")

# Task name: seconds between runs.
SWEEPS: dict[str, float] = {
    "chat.tasks.sweep_turns": 15,
    "chat.tasks.sync_sources": 30,
    "chat.corpus.tasks.fill_vectors": 5,
    "observability.tasks.run_investigations": 2,
    "observability.tasks.export_to_langfuse": 2,
    "observability.tasks.prune": 600,
    "shadow.tasks.run_shadows": 2,
    "askai.tasks.clear_expired_logins": 3600,
}

app = Celery("askai", broker=settings.REDIS_URL)
app.conf.update(
    # A sweep that has waited for its whole period is dropped: the next one is right behind it.
    beat_schedule={
        task: {"task": task, "schedule": seconds, "options": {"expires": seconds}}
        for task, seconds in SWEEPS.items()
    },
    beat_scheduler="celery.beat:Scheduler",
    broker_connection_max_retries=None,
    broker_transport_options={"socket_timeout": 10, "socket_connect_timeout": 10},
    task_default_queue="default",
    task_queues={name: {} for name in QUICK_QUEUES + SLOW_QUEUES},
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
)
app.autodiscover_tasks(lambda: [*settings.INSTALLED_APPS, "chat.corpus"])
