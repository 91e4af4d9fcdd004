"""The trace id of the turn being served, for log lines."""

from contextvars import ContextVar

trace_id: ContextVar[str] = ContextVar("trace_id", default="-")
