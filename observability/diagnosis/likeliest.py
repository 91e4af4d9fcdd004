"""The passages most likely to hold a turn's right answer, for an owner to pick from.

The turn's own search has failed, so this one spends seconds where a visitor's has milliseconds.
"""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace

from chat.corpus.fixes import exclusions
from chat.corpus.live import LiveIndex
from chat.corpus.queries import Hit, SearchRequest
from chat.corpus.search import ranking
from chat.corpus.search.retrieval import Candidate, Pool, Scope, retrieve
from chat.models import ChatLog, Passage
from chat.pipeline import languages, research
from chat.pipeline.engine import Context
from chat.pipeline.plans import Plan
from chat.pipeline.ports import ModelPort, Recorder, SearchPort
from chat.pipeline.run import Run
from chat.providers import reranking
from chat.providers.errors import ProviderError
from chat.runtime import db, loop
from chat.text import english
from observability.diagnosis.case import todays_models
from observability.models import Feedback
from observability.replay import rerun, subject
from observability.replay.subject import Subject

OFFERED = 5
READ, READ_OF_A_PAGE, READ_CHARACTERS = 30, 3, 900
"""What the reranker reads, shared among the wordings."""
KEYWORD_DISCOUNT, RERANK_WEIGHT = 0.5, 0.06
"""Most bad answers come of words that matched the wrong page, so meaning counts for more here."""


def passages(log: ChatLog, words: str = "") -> list[Hit]:
    """Up to five, best first, each from another page. An owner's `words` are searched for instead.

    Where the turn has a model, this makes two calls to it.
    """
    turn = subject.load(log)
    wordings = [SearchRequest(words, languages.answer_language(log.question))] if words else _wordings(turn)
    return loop.wait(_best_pages(wordings, rerank=turn.input.config.reranker_enabled))


def _wordings(turn: Subject) -> list[SearchRequest]:
    """The question alone, in its context, with the visitor's note, and in a model's words."""
    given, log = turn.input, turn.log
    alone = SearchRequest(given.question, languages.answer_language(given.question, given.history))
    own = turn.run.searches[:1] if turn.run and not log.cached else []
    understood = replace(alone, question=log.standalone_question or alone.question)
    wordings = [alone, understood]
    for call in own:
        corrections = call.reply.corrections if call.reply else {}
        wordings.append(replace(alone, question=english.corrected(alone.question, corrections)))
    focus = given.history.focus
    if near := (*focus.pages, *([given.page.url] if given.page else ())) or focus.questions:
        wordings.append(replace(understood, earlier=focus.questions, near=near, lean=1))
    if note := Feedback.objects.filter(turn=log).values_list("note", flat=True).first():
        wordings.append(replace(alone, question=f"{note[:200]} {alone.question}"))
    wordings.append(expanded := _expanded(turn, understood))
    if expanded.hypothetical:  # Alone too, for when the question's own words are what misled.
        wordings.append(replace(alone, question=expanded.hypothetical))
    return list(dict.fromkeys(wordings))


def _expanded(turn: Subject, request: SearchRequest) -> SearchRequest:
    """With Multi-Query and HyDE, as far as there are models for them and those reply."""

    async def work(run: Run, models: ModelPort, index: SearchPort) -> None:
        nonlocal request
        context = Context(run, Recorder(run, models, index), None)
        request, _ = await research.expanded(context, Plan(request.question, request.language), request)

    config = replace(todays_models(turn.input), hyde_enabled=True, multi_query_enabled=True)
    given = replace(turn.input, config=config)
    loop.wait(rerun.changed(given, turn.run.model_calls if turn.run else (), work))
    return request


async def _best_pages(wordings: list[SearchRequest], *, rerank: bool) -> list[Hit]:
    """The wordings take turns, so that those which have gone astray cannot fill the list."""
    votes: dict[str, float] = defaultdict(float)
    best: dict[str, tuple[int, Candidate]] = {}
    for request in wordings:
        read = max(READ // len(wordings), 3 * OFFERED) if rerank else 0
        for place, candidate in enumerate(await _pages(request, read), 1):
            key = candidate.translation_key
            votes[key] += 1 / place
            if key not in best or place < best[key][0]:
                best[key] = place, candidate
    order = sorted(votes, key=lambda key: (best[key][0], -votes[key]))
    return [best[key][1].hit() for key in order[:OFFERED]]


async def _pages(request: SearchRequest, read: int) -> list[Candidate]:
    """The best passage of each page, best first. A page and its translations are one."""
    pool = await _two_deep(request)
    ranking.rank(pool, request)  # For its scores: the order that it returns has dropped translations.
    for candidate in pool.candidates:
        candidate.score -= KEYWORD_DISCOUNT * candidate.keyword * (candidate.vector is not None)
    ranked = sorted(pool.candidates, key=lambda c: -c.score)
    if read:
        with suppress(ProviderError):  # The order so far is only a little worse.
            ranked = await _reranked(request.question, ranked, read)
    pages: dict[str, list[Candidate]] = defaultdict(list)
    for candidate in ranked:
        pages[candidate.translation_key].append(candidate)
    return [next((c for c in found if not c.has_translation), found[0]) for found in pages.values()]


async def _two_deep(request: SearchRequest) -> Pool:
    """A visitor's candidates, which can all be from one page, and as many again from other pages."""
    excluded = await exclusions.passages((await LiveIndex.now()).fixes.exclusions)
    pool = await retrieve(request, scope=Scope(excluded))
    seen = await db.select(Passage.objects.filter(page__in={c.page_id for c in pool.candidates}), "pk")
    others = await retrieve(request, scope=Scope(excluded.union(pk for (pk,) in seen)))
    return replace(pool, candidates=[*pool.candidates, *others.candidates])


async def _reranked(question: str, ranked: list[Candidate], count: int) -> list[Candidate]:
    seen: Counter[str] = Counter()
    read: list[Candidate] = []
    for candidate in ranked:
        seen[candidate.translation_key] += 1
        if seen[candidate.translation_key] <= READ_OF_A_PAGE and len(read) < count:
            read.append(candidate)
    logits = await reranking.rerank(question, [c.whole[:READ_CHARACTERS] for c in read])
    for candidate, logit in zip(read, logits, strict=True):
        candidate.rerank = logit
    read.sort(key=lambda c: -c.score - RERANK_WEIGHT * (c.rerank or 0))
    return [*read, *(c for c in ranked if c.rerank is None)]
