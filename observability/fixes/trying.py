"""What a turn would be answered today, with a remedy that is not saved yet."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from chat.corpus import urls
from chat.corpus.errors import SourceError
from chat.corpus.fixes import rules
from chat.corpus.ingest import unindexed
from chat.models import CacheEntry, ChatLog, Source
from chat.pipeline import fixed
from chat.pipeline.config import RagConfig
from chat.pipeline.run import RunInput
from chat.runtime import loop
from chat.turn import saved_settings
from observability.console.run_page import cache_entry_of
from observability.diagnosis import likeliest
from observability.fixes.remedies import Kind, Remedy
from observability.replay import rerun, subject
from observability.replay.rerun import Rerun
from observability.replay.subject import Subject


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


def attempt(turn: Subject, remedy: Remedy) -> Attempt:
    if remedy.kind is Kind.SYNC:
        return Attempt(remedy, None, "What it gives is known only once it is done.")
    given = today(turn, remedy.applied_to(loop.wait(saved_settings.current())))
    answered = [call for call in turn.run.model_calls if call.reply] if turn.run else []
    keeping = [] if remedy.kind is Kind.EVICT else answered
    reply = Reply.of(loop.wait(rerun.changed(given, keeping, fixes=remedy.added_to(rules.stored()))))
    same = reply.answer == turn.log.answer
    return Attempt(remedy, reply, "This is the answer that the visitor received." if same else "")


def all_that_fit(log: ChatLog) -> list[Attempt]:
    """Those that give another answer than the visitor received, each answer once."""
    turn, attempts, answers = subject.load(log), [], {log.answer}
    for remedy in _candidates(turn):
        tried = attempt(turn, remedy)
        if tried.reply is None or (tried.reply.answer not in answers and tried.reply.sources):
            attempts.append(tried)
            # Evicting is no lasting fix, so it makes none of the others needless.
            answers |= {tried.reply.answer} if tried.reply and remedy.kind is not Kind.EVICT else set()
    return attempts


def _candidates(turn: Subject) -> Iterator[Remedy]:
    """The narrowest first."""
    asked = fixed.asked(turn.input)
    if CacheEntry.objects.filter(cache_entry_of(turn.log)).exists():
        yield Remedy(Kind.EVICT, asked)
    if any(map(_has_edits, Source.objects.all())):
        yield Remedy(Kind.SYNC, asked)
    for hit in likeliest.passages(turn.log):
        yield Remedy(Kind.PAGE, asked, (hit.url,))
    for page in turn.log.sources[:1]:
        yield Remedy(Kind.EXCLUDE, asked, (page["url"],))
    config = loop.wait(saved_settings.current())
    with_a_model = ("multi_query_enabled", "hyde_enabled") if config.model_for("writer") else ()
    for name in ("reranker_enabled", "page_index_enabled", *with_a_model):
        if not getattr(config, name):
            yield Remedy(Kind.SETTING, asked, settings={name: True})


def _has_edits(source: Source) -> bool:
    """To tell of a live site would take a crawl, which is what a sync is."""
    try:
        return not urls.is_web(source.location) and any(not p.left_out for p in unindexed.of_source(source))
    except SourceError:  # A sync would fail too, and the source's own page says why.
        return False
