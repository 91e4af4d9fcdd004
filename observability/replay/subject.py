"""A logged turn, with all that is needed to run it again."""

from dataclasses import dataclass

from chat.corpus import addresses, profile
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
    return Subject(log, run, loop.wait(_rebuilt(log, run.input if run else None)))


async def _rebuilt(log: ChatLog, written_with: RunInput | None) -> RunInput:
    """A hit shares its settings, page and profile with the run that wrote it. With no run, today's serve."""
    if written_with:
        config, page, site = written_with.config, written_with.page, written_with.profile
    else:
        config, page = await saved_settings.current(), await addresses.page_at(log.page_url)
        site = config.profile_over(await profile.detected())
    return RunInput(log.question, config, await history.seen_by(log), page, log.created_at.date(), site)
