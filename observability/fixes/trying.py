"""What a turn would be answered today, with a remedy that is not saved yet."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from chat.corpus import urls
from chat.corpus.errors import SourceError
from chat.corpus.fixes import places, rules
from chat.corpus.fixes.places import Place
from chat.corpus.fixes.rules import Rules
from chat.corpus.ingest import unindexed
from chat.corpus.queries import Hit
from chat.models import CacheEntry, ChatLog, Source
from chat.pipeline import fixed
from chat.pipeline.config import RagConfig
from chat.pipeline.run import Call, RunInput
from chat.providers import reranking
from chat.providers.messages import ModelReply, ModelRequest
from chat.runtime import loop
from chat.turn import saved_settings
from observability import cached
from observability.diagnosis import earlier, likeliest
from observability.fixes.remedies import Kind, Remedy
from observability.replay import rerun, subject
from observability.replay.rerun import Rerun
from observability.replay.subject import Subject

AT_ONCE = 4
"""Reruns: enough to keep the local models and a provider busy, and within the reranker's queue."""
PLACES, PLACES_WITH_A_MODEL = 12, 6
"""How many parts of pages are tried. With a model, each costs an answer."""


@dataclass(frozen=True, slots=True)
class Reply:
    answer: str
    outcome: str
    sources: tuple[str, ...] = ()
    """URLs."""
    failures: tuple[str, ...] = ()

    @classmethod
    def received(cls, log: ChatLog) -> Self:
        return cls(log.answer, log.outcome or log.status, tuple(page["url"] for page in log.sources))

    @classmethod
    def of(cls, again: Rerun) -> Self:
        if (result := again.run.result) is None:
            return cls("", "failed", failures=(again.error,))
        cited = tuple(page.url for page in result.sources)
        return cls(result.answer, result.outcome.value, cited, tuple(again.run.failures))


@dataclass(frozen=True, slots=True)
class Attempt:
    remedy: Remedy
    reply: Reply | None
    """None for a sync, which cannot be tried without being done."""
    note: str = ""


def today(turn: Subject, config: RagConfig) -> RunInput:
    """The turn's own date and profile stay, so that a prompt differs only where it matters."""
    return replace(turn.input, config=config)


def model_replies(turn: Subject) -> list[Call[ModelRequest, ModelReply]]:
    """A call that failed then is made again."""
    return [call for call in turn.run.model_calls if call.reply] if turn.run else []


def attempt(turn: Subject, remedy: Remedy) -> Attempt:
    return loop.wait(_attempts(turn, [remedy], rules.stored()))[0]


def all_that_fit(log: ChatLog) -> list[Attempt]:
    """Those that give another answer than the visitor received, each answer once."""
    turn, attempts, seen = subject.load(log), [], {log.answer}
    for tried in loop.wait(_attempts(turn, list(_candidates(turn)), rules.stored())):
        if tried.reply is None or (tried.reply.answer not in seen and tried.reply.sources):
            attempts.append(tried)
            # Evicting is no lasting fix, so it makes none of the others needless.
            seen |= {tried.reply.answer} if tried.reply and tried.remedy.kind is not Kind.EVICT else set()
    return attempts


async def _attempts(turn: Subject, remedies: list[Remedy], in_force: Rules) -> list[Attempt]:
    config, room = await saved_settings.current(), asyncio.Semaphore(AT_ONCE)
    reranking.known.set({})

    async def tried(remedy: Remedy) -> Attempt:
        if remedy.kind is Kind.SYNC:
            return Attempt(remedy, None, "What it gives is known only once it is done.")
        keeping = [] if remedy.kind is Kind.EVICT else model_replies(turn)
        async with room:
            again = await rerun.changed(
                today(turn, remedy.applied_to(config)), keeping, fixes=remedy.added_to(in_force)
            )
        same = (reply := Reply.of(again)).answer == turn.log.answer
        return Attempt(remedy, reply, "This is the answer that the visitor received." if same else "")

    return await asyncio.gather(*map(tried, remedies))


def _candidates(turn: Subject) -> Iterator[Remedy]:
    """The narrowest first."""
    asked = fixed.asked(turn.input)
    if CacheEntry.objects.filter(cached.entry_of(turn.log)).exists():
        yield Remedy(Kind.EVICT, asked)
    if any(map(_has_edits, Source.objects.all())):
        yield Remedy(Kind.SYNC, asked)
    config = loop.wait(saved_settings.current())
    most = PLACES_WITH_A_MODEL if config.model_for("writer") else PLACES
    yield from (Remedy(Kind.PAGE, asked, (place,)) for place in _places(turn.log, most))
    yield from (Remedy(Kind.EXCLUDE, asked, (page["url"],)) for page in turn.log.sources[:1])
    with_a_model = ("multi_query_enabled", "hyde_enabled") if config.model_for("writer") else ()
    for name in ("reranker_enabled", "page_index_enabled", *with_a_model):
        if not getattr(config, name):
            yield Remedy(Kind.SETTING, asked, settings={name: True})


def _places(log: ChatLog, most: int) -> list[str]:
    """Most are of the page that the owner has told a diagnosis is right, if there is one."""
    named, hits = Place.at(earlier.page(log)), likeliest.anywhere(log)
    others = _around([hit for hit in hits if hit.page.url != named.url][: 2 * most])
    if not named.url:
        return others[:most]
    picked = [str(named)] if named.anchor or named.words else []
    own = dict.fromkeys((*picked, *_around(likeliest.on_page(log, named.url)[: 2 * most])))
    return [*list(own)[: most - most // 4], *others[: most // 4]]


def _around(hits: list[Hit]) -> list[str]:
    return list(dict.fromkeys(str(loop.wait(places.around(hit.page.url, hit.hash))) for hit in hits))


def _has_edits(source: Source) -> bool:
    """To tell of a live site would take a crawl, which is what a sync is."""
    try:
        return not urls.is_web(source.location) and any(not p.left_out for p in unindexed.of_source(source))
    except SourceError:  # A sync would fail too, and the source's own page says why.
        return False
