"""What a visitor receives, as server-sent events."""

import functools

import msgspec

from chat.models import ChatLog
from chat.pipeline import markdown
from chat.pipeline.run import StepReport
from chat.turn.record import Turn
from chat.turn.refusals import RefusalError

HEARTBEAT = b": still working\n\n"
_ERRORS: dict[str, tuple[int, str, str]] = {
    ChatLog.Status.FAILED: (
        500,
        "internal",
        "Something went wrong on our side. This question was not counted.",
    ),
    ChatLog.Status.INTERRUPTED: (503, "unavailable", "The server was interrupted. Please ask again."),
}


def frame(name: str, content: object) -> bytes:
    return b"event: %s\n%s" % (name.encode(), data(content))


def data(content: object) -> bytes:
    """An unnamed event. JSON escapes SSE's line breaks; those that only some clients split on are too."""
    payload = msgspec.json.encode(content)
    for character in "\x85\u2028\u2029":
        payload = payload.replace(character.encode(), b"\\u%04x" % ord(character))
    return b"data: %s\n\n" % payload


def step(report: StepReport) -> bytes:
    """Text is left out, so that no engine can send a draft this way."""
    head: dict[str, object] = {"agent": report.name, "status": report.status}
    counts = {k: v for k, v in report.details.items() if isinstance(v, int | float) and k not in head}
    return frame("agent_step", head | counts)


def error(status: str, trace_id: str) -> bytes:
    _, kind, message = _ERRORS.get(status, _ERRORS[ChatLog.Status.INTERRUPTED])
    return frame("error", {"type": kind, "message": message, "trace_id": trace_id})


def failure(status: str, trace_id: str) -> RefusalError:
    """The same, for the other protocols."""
    http_status, kind, message = _ERRORS.get(status, _ERRORS[ChatLog.Status.INTERRUPTED])
    return RefusalError(http_status, kind, f"{message} Reference: {trace_id}")


@functools.lru_cache(maxsize=1024)
def _token(answer: str, titles: tuple[tuple[str, str], ...]) -> bytes:
    return frame("token", {"text": answer, "html": markdown.to_html(answer, dict(titles))})


def ending(turn: Turn) -> bytes:
    """All that follows the steps."""
    log = turn.log
    if log.status != ChatLog.Status.COMPLETED:
        return error(log.status, log.trace_id)
    frames = [_token(log.answer, tuple((page["url"], page["title"]) for page in log.sources))]
    if log.shared or not log.cached:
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
    if turn.lacked_its_model:
        done["model_unavailable"] = True
    return b"".join((*frames, frame("done", done)))
