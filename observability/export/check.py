"""Trying Langfuse once, for `askai doctor`."""

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from observability.export import outbox


def langfuse() -> str:
    missing = [name for name in outbox.VARIABLES if not getattr(settings, name)]
    if len(missing) == len(outbox.VARIABLES):
        return "not set, so nothing is exported"
    if missing:
        raise ImproperlyConfigured(f"nothing is exported without {' and '.join(missing)}")

    from observability.export import client  # Half a second to import.

    client.connect().send_spans([])
    backlog = outbox.backlog()
    problem = f", the oldest failure being {backlog.problem}" if backlog.problem else ""
    return f"accepted the keys; exports waiting: {backlog.waiting:,}{problem}"
