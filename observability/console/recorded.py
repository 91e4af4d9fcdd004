"""A recording, arranged for the run page."""

import dataclasses
from typing import Any, NamedTuple

import msgspec

from chat.corpus.queries import Hit, SearchRequest, SearchResult
from chat.models import ChatLog, Recording
from chat.pipeline import citations
from chat.pipeline.run import Call, Outcome, Run
from chat.runtime import loop
from chat.turn import saved_settings
from observability import recordings


class Candidate(NamedTuple):
    hit: Hit
    scores: list[float | None]
    """One for each of the ranking's rankers."""
    number: int | None
    """Its number in the evidence, if it became evidence."""


class Ranking(NamedTuple):
    call: Call[SearchRequest, SearchResult]
    rankers: list[str]
    candidates: list[Candidate]


class Setting(NamedTuple):
    name: str
    then: object
    now: object


def context(turn: ChatLog) -> dict[str, Any]:
    if (recording := Recording.objects.filter(turn=turn).first()) is None:
        return {"unrecorded": recordings.why_missing(turn)}
    try:
        run = recording.load()
    except msgspec.ValidationError as error:
        return {"unrecorded": f"This version cannot read the recording ({error}). The JSON has it as stored."}
    evidence = run.result.evidence if run.result else ()
    then, now = run.input.config, loop.wait(saved_settings.current())
    settings = [Setting(name, value, getattr(now, name)) for name, value in dataclasses.asdict(then).items()]
    return {
        "run": run,
        "evidence": evidence,
        "cited": _cited(run),
        "rankings": [_ranking(call, evidence) for call in run.searches],
        "settings": settings,
        "changed_settings": [setting for setting in settings if setting.then != setting.now],
    }


def _cited(run: Run) -> set[int]:
    """The numbers of the evidence that the accepted draft cites."""
    accepted = run.result and run.result.outcome == Outcome.ANSWERED and run.drafts
    return citations.cited(run.drafts[-1].text) if accepted else set()


def _ranking(call: Call[SearchRequest, SearchResult], evidence: tuple[Hit, ...]) -> Ranking:
    hits = call.reply.candidates if call.reply else ()
    rankers = sorted({name for hit in hits for name in hit.scores}, key=lambda name: (name == "rerank", name))
    numbers = {(hit.url, hit.hash): number for number, hit in enumerate(evidence, 1)}
    candidates = [
        Candidate(hit, [hit.scores.get(name) for name in rankers], numbers.get((hit.url, hit.hash)))
        for hit in hits
    ]
    return Ranking(call, rankers, candidates)
