"""A turn as OpenTelemetry spans, in OTLP's JSON and with Langfuse's attribute names."""

import hashlib
from typing import Any

import msgspec

from chat.models import ChatLog
from chat.pipeline.run import StepReport
from observability import disclosure
from observability.export.records import ModelCall, Record

Span = dict[str, Any]
TRACE_NAME = "blog-rag"
MAX_TEXT_LENGTH = 50_000  # Of one input or output. The run page has all of it.

_FROM_THE_LOG = (
    *("engine", "cache_mode", "status", "outcome", "cached", "duration_ms", "index_version", "page_url"),
    *("confidence", "answer_relevance", "intent_alignment", "drift_detected", "provider_failures"),
)


class Trace:
    """Unless `with_prompts`, the only free text in it is the question and the answer that was sent."""

    def __init__(self, record: Record, *, with_prompts: bool) -> None:
        self._record, self._with_prompts = record, with_prompts
        self._turn = turn = record.turn
        self._calls = record.calls()
        self._began_ns = round(turn.created_at.timestamp() * 1e6) * 1000
        tags = [turn.outcome or turn.status, "cache-hit" if turn.cached else f"engine:{turn.engine}"]
        # Langfuse filters spans, not traces, so each span repeats these.
        self._shared = [
            _attribute("langfuse.trace.name", TRACE_NAME),
            _attribute("langfuse.trace.tags", tags),
            _attribute("langfuse.environment", turn.scope),
            _attribute("session.id", turn.thread_id.hex),
            _attribute("user.id", turn.visitor or "staff"),
        ]

    def spans(self) -> list[Span]:
        steps = [self._step(place, step) for place, step in enumerate(self._record.steps)]
        calls = [self._generation(place, call) for place, call in enumerate(self._calls)]
        return [self._root(), *steps, *calls]

    def _root(self) -> Span:
        turn = self._turn
        failed = turn.status in (ChatLog.Status.FAILED, ChatLog.Status.INTERRUPTED)
        fields: dict[str, object] = {"input": turn.question, "output": turn.answer, "metadata": self._about()}
        if turn.status != ChatLog.Status.COMPLETED:
            fields |= _trouble(turn.error or turn.status, fatal=failed)
        return self._span("turn", TRACE_NAME, 0, turn.duration_ms or 0, fields)

    def _about(self) -> dict[str, object]:
        turn = self._turn
        about = {field: getattr(turn, field) for field in _FROM_THE_LOG} | {
            "thread_id": turn.thread.label,
            "trace_scope": turn.scope,
            "started_at": turn.created_at,
            "result_count": turn.evidence_count,
            "sources": [page["url"] for page in turn.sources],
            "model_usage": {"input": turn.input_tokens, "output": turn.output_tokens},
            "steps": [step.name for step in self._record.steps if step.mapping != "unobserved"],
            "cached_from": turn.cached_from_id and turn.cached_from_id.hex,
        }
        if self._with_prompts:
            about |= {"standalone_question": turn.standalone_question, "drafts": self._record.drafts()}
        return about

    def _step(self, place: int, step: StepReport) -> Span:
        details = step.details if self._with_prompts else disclosure.without_text(step.details)
        fields: dict[str, object] = {"metadata": details | {"mapping": step.mapping, "status": step.status}}
        if step.error or step.status == "cancelled":
            fields |= _trouble(step.error or step.status, fatal=step.status == "failed")
        return self._span(f"step {place}", step.name, step.start_ms, step.duration_ms, fields, parent="turn")

    def _generation(self, place: int, call: ModelCall) -> Span:
        request, reply = call.request, call.reply
        fields: dict[str, object] = {"type": "generation", "model.name": request.model}
        fields |= {"usage_details": reply.usage} if reply else _trouble(call.error or "cancelled", fatal=True)
        if self._with_prompts:
            messages = {"system": request.system, "user": request.prompt}
            fields["input"] = [{"role": role, "content": _clipped(text)} for role, text in messages.items()]
            fields["output"] = reply and _clipped(reply.text)
        parent = self._step_around(call.start_ms + call.duration_ms / 2)
        return self._span(f"call {place}", request.stage, call.start_ms, call.duration_ms, fields, parent)

    def _step_around(self, ms: float) -> str:
        steps = enumerate(self._record.steps)
        return next((f"step {n}" for n, s in steps if 0 <= ms - s.start_ms < s.duration_ms), "turn")

    def _span(
        self, role: str, name: str, start_ms: float, ms: float, fields: dict[str, object], parent: str = ""
    ) -> Span:
        """All but the turn's own span are timed from the start of its run."""
        start = self._began_ns + round((start_ms + self._turn.run_start_ms * bool(parent)) * 1e6)
        own = [_attribute(f"langfuse.observation.{key}", value) for key, value in fields.items() if value]
        return {
            "traceId": self._turn.trace_id,
            "spanId": self._id(role),
            **({"parentSpanId": self._id(parent)} if parent else {}),
            "name": name,
            "startTimeUnixNano": str(start),
            "endTimeUnixNano": str(start + round(ms * 1e6)),
            "attributes": self._shared + own,
        }

    def _id(self, role: str) -> str:
        """The same on every attempt, so that a span that has arrived can be recognised."""
        return hashlib.blake2b(role.encode(), key=self._turn.id.bytes, digest_size=8).hexdigest()


def _attribute(key: str, value: object) -> dict[str, object]:
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    return {"key": key, "value": {"stringValue": text}}


def _trouble(error: str, *, fatal: bool) -> dict[str, str]:
    return {"level": "ERROR" if fatal else "WARNING", "status_message": disclosure.opening(error)}


def _clipped(text: str) -> str:
    return text if len(text) <= MAX_TEXT_LENGTH else f"{text[:MAX_TEXT_LENGTH]} [cut]"
