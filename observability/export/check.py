"""Trying Langfuse once, for `askai doctor`."""

import re

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from observability.export import outbox
from observability.models import Export

OLDEST, BATCHES_SCORES = (4, 0), (4, 59)
VERSIONS = "The export needs Langfuse Cloud, or Langfuse 4 or later."


def langfuse() -> str:
    missing = [name for name in outbox.VARIABLES if not getattr(settings, name)]
    if len(missing) == len(outbox.VARIABLES):
        return "not set, so nothing is exported"
    if missing:
        raise ImproperlyConfigured(f"nothing is exported without {' and '.join(missing)}")

    from observability.export import client  # Half a second to import.

    version = client.connect().version()
    release = tuple(map(int, re.findall(r"\d+", version)[:2]))
    if release and release < OLDEST:
        raise ImproperlyConfigured(f"the server is Langfuse {version}. {VERSIONS}")
    try:
        client.connect().send_spans([])
    except client.LangfuseError as error:
        if error.status in (404, 405):
            raise ImproperlyConfigured(f"there is no tracing API at LANGFUSE_BASE_URL. {VERSIONS}") from None
        raise
    if first := (stuck := Export.objects.filter(stuck=True)).first():
        raise ImproperlyConfigured(
            f"{stuck.count():,} exports are stuck, the first ({first.kind}) with {first.error}."
            " Retry or delete them under Langfuse exports in the admin."
        )
    server = f"Langfuse {version}" if version else "its version is unknown"
    if release and release < BATCHES_SCORES:
        server += ", which may take only one score a request: 4.59 or later is quicker"
    backlog = outbox.backlog()
    problem = f", the oldest failure being {backlog.problem}" if backlog.problem else ""
    return f"accepted the keys ({server}); exports waiting: {backlog.waiting:,}{problem}"
