"""Whether a turn has a recording, and what to say when it has none."""

from chat.models import ChatLog


def why_missing(turn: ChatLog) -> str:
    if turn.cached:
        return "This answer came from the cache. Retrieval did not run, and no model was called."
    if turn.status == ChatLog.Status.RUNNING:
        return "The turn is still running. Its recording is stored when it ends."
    if turn.status == ChatLog.Status.COMPLETED or turn.steps.exists():
        return "The recording has been pruned (recording_retention_days). The log and the steps remain."
    return "There is no recording: the turn ended before one was stored, or it has been pruned."
