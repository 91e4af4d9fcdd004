"""Folding a long thread into a checkpoint."""

from collections.abc import Iterator

from chat.models import ChatLog, Checkpoint
from chat.pipeline.config import RagConfig
from chat.pipeline.markdown import without_citations
from chat.pipeline.run import History, Run
from chat.providers.messages import estimate_tokens
from chat.turn.history import ThreadState

SUMMARY_QUESTIONS = 12
SUMMARY_QUESTION_LENGTH = 120
KEPT_TEXT_LENGTH = 1200


def _context(history: History, log: ChatLog, run: Run | None) -> Iterator[str]:
    yield from history.summary
    for turn in history.turns:
        yield from (turn.question, without_citations(turn.answer), *turn.gaps)
    yield from (log.question, without_citations(log.answer))
    if run and run.result:
        yield from (draft.text for draft in run.drafts)
        yield from (hit.text for hit in run.result.evidence)


def _clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def if_due(state: ThreadState, log: ChatLog, run: Run | None, config: RagConfig) -> Checkpoint | None:
    """A checkpoint for this completed turn and the history that it saw, if they are over the threshold."""
    tokens = estimate_tokens("".join(_context(state.history, log, run)))
    if tokens <= config.context_window_tokens * config.checkpoint_threshold_ratio:
        return None
    asked = (_clipped(turn.standalone_question, SUMMARY_QUESTION_LENGTH) for turn in state.history.turns)
    return Checkpoint(
        thread_id=log.thread_id,
        turn_id=log.id,
        through=state.thread.turn_count,
        summary=[*state.history.summary, *asked][-SUMMARY_QUESTIONS:],
        question=_clipped(log.question, KEPT_TEXT_LENGTH),
        standalone_question=_clipped(log.standalone_question, KEPT_TEXT_LENGTH),
        answer=_clipped(without_citations(log.answer), KEPT_TEXT_LENGTH),
        gaps=log.gaps,
        estimated_tokens=tokens,
    )
