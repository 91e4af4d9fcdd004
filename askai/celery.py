"""The Celery app, and the schedule on which it sweeps.

Later work is a row in Postgres, so nothing calls `.delay()`: beat sends a task, which looks for its rows.
A lost message therefore loses nothing.
"""

import os
import ssl

from celery import Celery, beat
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "askai.settings")

# Quick tasks get a worker of their own, so that minutes of embedding or shadow runs never hold them up.
QUICK_QUEUES = ("default", "export")
SLOW_QUEUES = ("index", "shadow")

# Each task's queue, and the seconds between its runs.
SWEEPS = {
    "askai.tasks.clear_expired_logins": ("default", 3600),
    "chat.tasks.sweep_turns": ("default", 15),
    "observability.tasks.quick_worker_lives": ("default", 20),
    "observability.tasks.prune": ("default", 600),
    "observability.tasks.export_to_langfuse": ("export", 2),
    "chat.corpus.tasks.fill_vectors": ("index", 5),
    "chat.corpus.tasks.rebuild_index": ("index", 10),
    "chat.tasks.sync_sources": ("index", 30),
    "observability.tasks.slow_worker_lives": ("index", 20),
    "shadow.tasks.run_deploys": ("index", 2),
    "observability.tasks.run_investigations": ("shadow", 2),
    "observability.tasks.review_turns": ("shadow", 20),
    "observability.tasks.check_fixes": ("shadow", 10),
    "shadow.tasks.run_evaluations": ("shadow", 2),
    "shadow.tasks.run_shadows": ("shadow", 2),
}

app = Celery("askai", broker=settings.REDIS_URL)
app.conf.update(
    # A sweep that has waited for its whole period is dropped: the next one is right behind it.
    beat_schedule={
        task: {"task": task, "schedule": seconds, "options": {"expires": seconds}}
        for task, (_, seconds) in SWEEPS.items()
    },
    broker_connection_max_retries=None,
    broker_transport_options={"socket_timeout": 10, "socket_connect_timeout": 10},
    # Left alone, Celery checks no certificate.
    broker_use_ssl={"ssl_cert_reqs": ssl.CERT_REQUIRED} if settings.REDIS_URL.startswith("rediss:") else None,
    task_default_queue="default",
    task_queues={name: {} for name in QUICK_QUEUES + SLOW_QUEUES},
    task_routes={task: {"queue": queue} for task, (queue, _) in SWEEPS.items()},
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
)
app.autodiscover_tasks(lambda: [*settings.INSTALLED_APPS, "chat.corpus"])


def run_beat() -> None:
    """The schedule is kept in memory. Celery's default would write it to files in the working folder."""
    beat.Service(app, scheduler_cls=beat.Scheduler).start()
