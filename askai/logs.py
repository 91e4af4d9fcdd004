import logging

from chat.runtime.tracing import trace_id
from chat.terminal import inert

# While Redis is away, these would add a page of stack to the log every second.
FIRST_LINE_ONLY = {"celery.beat", "celery.worker.consumer.consumer"}


class TracedFormatter(logging.Formatter):
    """Puts on each line the trace id of the turn that wrote it, or `-`."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s trace=%(trace_id)s %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        record.trace_id = trace_id.get()
        text = inert(super().format(record))  # An error can quote a visitor or a page.
        return text.partition("\n")[0] if record.name in FIRST_LINE_ONLY else text
