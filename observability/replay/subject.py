"""A logged turn, with all that is needed to run it again."""

from dataclasses import dataclass

from chat.models import ChatLog, Recording
from chat.pipeline.run import RECORDING_VERSION, Run, RunInput
from chat.runtime import loop
from chat.turn import history, saved_settings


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
    return Subject(log, run, RunInput(log.question, config, loop.wait(history.seen_by(log))))
