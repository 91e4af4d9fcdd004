"""A logged turn, with all that is needed to run it again."""

from dataclasses import dataclass

from chat.models import ChatLog, Checkpoint, Recording
from chat.pipeline.run import RECORDING_VERSION, History, PastTurn, Run, RunInput
from chat.runtime import loop
from chat.turn import saved_settings


@dataclass(frozen=True, slots=True)
class Subject:
    log: ChatLog
    run: Run | None
    """The turn's recording. For a cache hit, the recording of the run that wrote the entry."""
    input: RunInput
    """What the pipeline was given or, for a cache hit, would have been."""


def load(log: ChatLog) -> Subject:
    recording = Recording.objects.filter(turn=log.cached_from_id or log.pk).first()
    run = recording.load() if recording and recording.data["version"] <= RECORDING_VERSION else None
    if run and not log.cached:
        return Subject(log, run, run.input)
    config = run.input.config if run else loop.wait(saved_settings.current())
    return Subject(log, run, RunInput(log.question, config, _history(log)))


def _history(log: ChatLog) -> History:
    """The history that the log says the turn had, as far as its turns are still kept."""
    saved = log.input_checkpoint_id
    checkpoint = Checkpoint.objects.filter(pk=saved).first() if saved else None
    texts: dict[str, ChatLog | Checkpoint] = {
        turn.trace_id: turn for turn in ChatLog.objects.filter(pk__in=log.input_turns)
    }
    if checkpoint:
        texts[checkpoint.turn_id.hex] = checkpoint
    turns = tuple(
        PastTurn(trace_id, text.question, text.standalone_question, text.answer, tuple(text.gaps))
        for trace_id in log.input_turns
        if (text := texts.get(trace_id))
    )
    return (
        History(checkpoint.id.hex, tuple(checkpoint.summary), turns) if checkpoint else History(turns=turns)
    )
