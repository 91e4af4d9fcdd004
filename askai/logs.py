import logging

from chat.runtime.tracing import trace_id


class TracedFormatter(logging.Formatter):
    """Puts on each line the trace id of the turn that wrote it, or `-`."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s trace=%(trace_id)s %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        record.trace_id = trace_id.get()
        return super().format(record)
