"""The project: settings, routing, the Celery app, `serve` and the embedded services."""

import sys

# uv compiles nothing on install, and many images set PYTHONDONTWRITEBYTECODE. Together they would have every
# command, and each of `serve`'s children, compile Django afresh: more than doubling its start.
sys.dont_write_bytecode = False
