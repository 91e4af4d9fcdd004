"""The passages most likely to hold a turn's right answer, for an owner to pick from.

The turn's own search has failed, so this one spends seconds where a visitor's has milliseconds.
"""

import itertools
import math
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace

from chat.corpus.fixes import exclusions, places
from chat.corpus.fixes.answers import closeness
from chat.corpus.fixes.rules import stored
from chat.corpus.index import fields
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
from chat.runtime import loop
from chat.text import english
from observability.diagnosis.case import todays_models
from observability.models import Feedback
from observability.replay import rerun, subject
from observability.replay.subject import Subject

OFFERED = 5
READ, READ_OF_A_PAGE, READ_CHARACTERS = 24, 2, 700
"""What the reranker reads, shared among the wordings."""
RERANK_WEIGHT, LENGTH_WEIGHT, NEAR_BONUS, UNLIKELY_PENALTY = 0.008, 0.016, 0.03, 0.1
"""Each is on the scale of a cosine. A short passage is near many questions, and answers few."""
FULL_LENGTH = 600
"""In bytes."""


def passages(log: ChatLog, words: str = "") -> list[Hit]:
    """Up to five, best first, each from another page. An owner's `words` are searched for instead.

    Where the turn has a model, this and `anywhere` make two calls to it.
    """
    return [page[0].hit() for page in _pages(log, words)[:OFFERED]]


def anywhere(log: ChatLog) -> list[Hit]:
    """Best first. The second passage of the first page is about as likely as the first of the third."""
    pages = enumerate(_pages(log), 1)
    found = [(rank * (1 + 2 * at), c) for rank, page in pages for at, c in enumerate(page)]
    return [candidate.hit() for _, candidate in sorted(found, key=lambda pair: pair[0])]


def on_page(log: ChatLog, url: str) -> list[Hit]:
    """The passages of one page, best first."""
    turn, rules = subject.load(log), stored()
    parts = (part for part in loop.wait(places.parts(url)) if part.url == url)
    if not (only := frozenset(part.id for part in parts if not rules.excludes(url, part.anchor))):
        return []
    wordings, orders = _wordings(turn), []
    for request in wordings:
        pool = loop.wait(retrieve(request, scope=Scope(only=only)))
        orders.append(_ranked(turn, request, pool, READ // 2 // len(wordings), READ))
    in_turns = itertools.chain.from_iterable(zip(*orders, strict=False))
    return [candidate.hit() for candidate in {c.hash: c for c in in_turns}.values()]


def _pages(log: ChatLog, words: str = "") -> list[list[Candidate]]:
    """The passages of each page. The wordings take turns, so that those gone astray cannot fill the list."""
    turn = subject.load(log)
    own = [SearchRequest(words, languages.answer_language(log.question))]
    wordings = own if words else _with_a_models(turn, _wordings(turn))
    hidden = loop.wait(exclusions.passages(stored().exclusions))
    orders = []
    for request in wordings:
        pages = defaultdict(list)
        read = max(READ // len(wordings), 2 * OFFERED)
        for candidate in _ranked(turn, request, _two_deep(request, hidden), read, READ_OF_A_PAGE):
            pages[candidate.translation_key].append(candidate)
        orders.append(pages.items())
    merged: dict[str, list[Candidate]] = {}
    for key, page in filter(None, itertools.chain(*itertools.zip_longest(*orders))):
        merged.setdefault(key, _in_one_language(page))
    return list(merged.values())


def _in_one_language(page: list[Candidate]) -> list[Candidate]:
    """The visitor's, if it was found. A section ranks as well as it does in any language."""
    anchors = [candidate.anchor for candidate in page]
    url = min(page, key=lambda c: c.has_translation).page.url
    return sorted((c for c in page if c.page.url == url), key=lambda c: anchors.index(c.anchor))


def _wordings(turn: Subject) -> list[SearchRequest]:
    """The question alone, in its context, and with the visitor's note."""
    given, log = turn.input, turn.log
    alone = SearchRequest(given.question, languages.answer_language(given.question, given.history))
    own = turn.run.searches[:1] if turn.run and not log.cached else []
    understood = replace(alone, question=log.standalone_question or alone.question)
    wordings = [understood, alone]
    for call in own:
        corrections = call.reply.corrections if call.reply else {}
        wordings.append(replace(alone, question=english.corrected(alone.question, corrections)))
    focus = given.history.focus
    if near := (*focus.pages, *([given.page.url] if given.page else ())) or focus.questions:
        joined = " ".join((*focus.questions[:1], alone.question))
        wordings.append(replace(alone, question=joined, near=near, lean=1))
    if note := Feedback.objects.filter(turn=log).values_list("note", flat=True).first():
        wordings.append(replace(alone, question=f"{note[:200]} {alone.question}"))
    return list(dict.fromkeys(wordings))


def _with_a_models(turn: Subject, wordings: list[SearchRequest]) -> list[SearchRequest]:
    """Adds those of Multi-Query and HyDE, as far as there are models for them and those reply."""
    request = wordings[0]

    async def work(run: Run, models: ModelPort, index: SearchPort) -> None:
        nonlocal request
        context = Context(run, Recorder(run, models, index), None)
        request, _ = await research.expanded(context, Plan(request.question, request.language), request)

    config = replace(todays_models(turn.input), hyde_enabled=True, multi_query_enabled=True)
    given = replace(turn.input, config=config)
    loop.wait(rerun.changed(given, turn.run.model_calls if turn.run else (), work))
    # HyDE's is searched alone too, for when the question's own words are what misled.
    imagined = [SearchRequest(request.hypothetical, request.language)] * bool(request.hypothetical)
    return list(dict.fromkeys((*wordings, request, *imagined)))


def _two_deep(request: SearchRequest, hidden: frozenset[int]) -> Pool:
    """A visitor's candidates, which can all be from one page, and as many again from other pages."""
    pool = loop.wait(retrieve(request, scope=Scope(hidden)))
    seen = Passage.objects.filter(page__in={c.page_id for c in pool.candidates}).values_list("pk", flat=True)
    others = loop.wait(retrieve(request, scope=Scope(hidden.union(seen))))
    return replace(pool, candidates=[*pool.candidates, *others.candidates])


def _ranked(turn: Subject, request: SearchRequest, pool: Pool, read: int, of_a_page: int) -> list[Candidate]:
    ranking.rank(pool, request)  # For its scores: the order that it returns has dropped translations.
    for candidate in pool.candidates:
        candidate.score = _promise(candidate)
    ranked, seen = sorted(pool.candidates, key=lambda c: -c.score), Counter[str]()
    best: list[Candidate] = []
    for candidate in ranked if turn.input.config.reranker_enabled else ():
        seen[candidate.translation_key] += 1
        if seen[candidate.translation_key] <= of_a_page and len(best) < read:
            best.append(candidate)
    with suppress(ProviderError):  # The order so far is only a little worse.
        logits = loop.wait(reranking.rerank(request.question, [c.whole[:READ_CHARACTERS] for c in best]))
        for candidate, logit in zip(best, logits, strict=True):
            candidate.rerank = logit
            candidate.score += RERANK_WEIGHT * (logit - min(logits))
    return sorted(ranked, key=lambda c: -c.score)


def _promise(candidate: Candidate) -> float:
    page = candidate.page
    is_unlikely = candidate.lists_links or fields.is_release_notes(page.title, page.url)
    length = LENGTH_WEIGHT * math.log(min(len(candidate.text.encode()) + 1, FULL_LENGTH))
    return (
        closeness(candidate.hit()) + length + NEAR_BONUS * candidate.is_near - UNLIKELY_PENALTY * is_unlikely
    )
