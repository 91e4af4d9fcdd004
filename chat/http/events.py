"""What a visitor receives, as server-sent events."""

import functools

import msgspec

from chat.models import ChatLog
from chat.pipeline import markdown
from chat.pipeline.run import StepReport
from chat.turn.record import Turn

HEARTBEAT = b": still working\n\n"
_ERRORS = {
    ChatLog.Status.FAILED: ("internal", "Something went wrong on our side. This question was not counted."),
    ChatLog.Status.INTERRUPTED: ("unavailable", "The server was interrupted. Please ask again."),
}


def frame(name: str, data: object) -> bytes:
    """One event. JSON escapes the line breaks of SSE; those that only some clients split on are too."""
    payload = msgspec.json.encode(data)
    for character in "\x85\u2028\u2029":
        payload = payload.replace(character.encode(), b"\\u%04x" % ord(character))
    return b"event: %s\ndata: %s\n\n" % (name.encode(), payload)


def step(report: StepReport) -> bytes:
    """Text is left out, so that no engine can send a draft this way."""
    data: dict[str, object] = {"agent": report.name, "status": report.status}
    counts = {k: v for k, v in report.details.items() if isinstance(v, int | float) and k not in data}
    return frame("agent_step", data | counts)


def error(status: str, trace_id: str) -> bytes:
    kind, message = _ERRORS.get(ChatLog.Status(status), _ERRORS[ChatLog.Status.INTERRUPTED])
    return frame("error", {"type": kind, "message": message, "trace_id": trace_id})


@functools.lru_cache(maxsize=1024)
def _token(answer: str, titles: tuple[tuple[str, str], ...]) -> bytes:
    return frame("token", {"text": answer, "html": markdown.to_html(answer, dict(titles))})


def ending(turn: Turn) -> bytes:
    """All that follows the steps."""
    log = turn.log
    if log.status != ChatLog.Status.COMPLETED:
        return error(log.status, log.trace_id)
    frames = [_token(log.answer, tuple((page["url"], page["title"]) for page in log.sources))]
    if not log.cached:
        frames += [
            frame(name, pages)
            for name, pages in (("related", log.related), ("sources", log.sources))
            if pages
        ]
    done = {
        "usage": {"input": log.input_tokens, "output": log.output_tokens},
        "confidence": log.confidence,
        "thread_id": turn.request.thread_name,
        "cached": log.cached,
        "remaining": turn.remaining,
        "limit": turn.request.daily_limit(turn.config),
        "trace_id": log.trace_id,
        "outcome": log.outcome,
    }
    return b"".join((*frames, frame("done", done)))
