"""A recording, arranged for the run page."""

import dataclasses
from typing import Any, NamedTuple

import msgspec
from django.urls import reverse

from chat.corpus.queries import Hit, SearchRequest, SearchResult
from chat.models import ChatLog, Recording
from chat.pipeline import citations
from chat.pipeline.run import Call, Outcome, Run, RunInput
from chat.runtime import loop
from chat.turn import saved_settings
from observability import recordings, understanding

MAX_EARLIER = 5
"""The questions of a thread that the playground takes. It answers each of them first."""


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
    second_look: bool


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
    then, now = run.input.config, loop.wait(saved_settings.current())
    settings = [Setting(name, value, getattr(now, name)) for name, value in dataclasses.asdict(then).items()]
    return {
        **of_run(run),
        "playground_url": _in_the_playground(run.input),
        "settings": settings,
        "changed_settings": [setting for setting in settings if setting.then != setting.now],
    }


def of_run(run: Run) -> dict[str, Any]:
    evidence, understood = run.result.evidence if run.result else (), understanding.of(run)
    cited = _cited(run)
    return {
        "run": run,
        "understood": understood,
        "evidence": [(hit, number in cited) for number, hit in enumerate(evidence, 1)],
        "lists": [(call, understanding.filters(call.request)) for call in run.catalogues],
        "rankings": [
            _ranking(call, evidence, search.second_look)
            for call, search in zip(run.searches, understood.searches, strict=True)
        ],
    }


def _in_the_playground(given: RunInput) -> str:
    query = {
        "q": given.question,
        "page": given.page.url if given.page else "",
        "earlier": "\n".join(" ".join(turn.question.split()) for turn in given.history.turns[-MAX_EARLIER:]),
    }
    return reverse(
        "admin:chat_playground_changelist", query={key: text for key, text in query.items() if text}
    )


def _cited(run: Run) -> set[int]:
    """The numbers of the evidence that the accepted draft cites."""
    accepted = run.result and run.result.outcome == Outcome.ANSWERED and run.drafts
    return citations.cited(run.drafts[-1].text) if accepted else set()


def _ranking(
    call: Call[SearchRequest, SearchResult], evidence: tuple[Hit, ...], second_look: bool
) -> Ranking:
    hits = call.reply.candidates if call.reply else ()
    rankers = sorted({name for hit in hits for name in hit.scores}, key=lambda name: (name == "rerank", name))
    numbers = {(hit.url, hit.hash): number for number, hit in enumerate(evidence, 1)}
    candidates = [
        Candidate(hit, [hit.scores.get(name) for name in rankers], numbers.get((hit.url, hit.hash)))
        for hit in hits
    ]
    return Ranking(call, rankers, candidates, second_look)
