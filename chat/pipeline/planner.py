"""Planner: a model's plan for all but a clear first question. Where it is silent, the rules' plan stands."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from chat.corpus.queries import CatalogueRequest, Order
from chat.pipeline import plans, prompting, rules, sizing
from chat.pipeline.engine import Context
from chat.pipeline.plans import Intent, Plan
from chat.pipeline.replies import read_json, schema_of
from chat.pipeline.research import Findings
from chat.pipeline.signals.remarks import SMALL_TALK, Remark
from chat.providers.errors import ProviderError
from chat.text import definitions

MAX_LENGTH = 1000
MAX_SEARCHES = 3


@dataclass(frozen=True, slots=True)
class _Reply:
    """Each default means "go ahead as asked"."""

    intent: Literal[
        "as_asked", "answer", "comparison", "list", "page", "more", "shorter",
        "site", "author", "assistant", "hello", "thanks", "noted", "goodbye",
    ] = "as_asked"  # fmt: skip
    standalone_question: str = ""
    searches: tuple[str, ...] = ()
    page: str = ""
    topic: str = ""
    order: Literal["best", "newest", "oldest"] = "best"
    since: str = ""
    until: str = ""


_SCHEMA = schema_of(_Reply)


async def plan(run: Context) -> Plan:
    by_rule = rules.plan(run)
    leans = run.history.turns or any(search.lean >= 1 for search in by_rule.searches)
    is_clear = by_rule.remark in SMALL_TALK or (by_rule.intent is Intent.ANSWER and not leans)
    return await _ask(run, by_rule) if run.has_model("planner") and not is_clear else by_rule


async def think_again(run: Context, failed: Plan, findings: Findings) -> Plan:
    """One more plan, after one that found no answer. A model's searches bring even what may not answer."""
    if findings.resembles:
        return rules.of_remark(run, Plan(run.question, failed.language), Remark(findings.resembles))
    tried = "\n".join(search.question for search in failed.searches) or failed.question
    closest = "\n".join(page.title for page in findings.related) or "Nothing close."
    again = await _ask(run, failed, searches_that_found_no_answer=tried, closest_pages=closest)
    return replace(again, searches=tuple(replace(search, doubtful=True) for search in again.searches))


async def _ask(run: Context, so_far: Plan, **more: str) -> Plan:
    focus = run.history.focus
    shown = "\n".join(f"{n}. {url}" for n, url in enumerate(focus.listed or focus.pages, 1))

    def prompt(room: int) -> str:
        return prompting.sections(
            **prompting.situation(run.profile, run.today, run.page),
            conversation=prompting.conversation(run.history, int(room * sizing.THREAD_SHARE)),
            pages_last_shown=shown,
            question=run.question,
            **more,
        )

    with suppress(ProviderError):  # The step records it, and the rules' plan stands.
        reply = await run.ask("planner", prompting.instructions("planner"), prompt, _SCHEMA)
        if read := read_json(reply.text, _Reply, loosely=True):
            return _planned(run, so_far, read)
    return so_far


def _planned(run: Context, so_far: Plan, reply: _Reply) -> Plan:
    question = reply.standalone_question.strip() if len(reply.standalone_question) <= MAX_LENGTH else ""
    queries = [query.strip()[:MAX_LENGTH] for query in reply.searches if query.strip()][:MAX_SEARCHES]
    asked = Plan(question or so_far.question, so_far.language)
    focus = run.history.focus
    known = (*focus.listed, *focus.pages, *([run.page.url] if run.page else ()))
    page = reply.page.strip() if reply.page.strip() in known else ""
    match reply.intent:
        case "as_asked" if not (question or queries):
            return so_far
        case "as_asked" if not queries and (own := rules.plan(run, question)).intent is not Intent.ANSWER:
            return own
        case "list":
            period = _day(reply.since), _day(reply.until)
            listing = CatalogueRequest(
                reply.topic[:MAX_LENGTH].strip(), asked.language, Order(reply.order), *period
            )
            return replace(asked, intent=Intent.LIST, listing=listing)
        case "page" if page or run.page:
            return rules.of_page(run, asked, page or known[-1])
        case "as_asked" | "answer" | "comparison" | "page":
            return _searching(run, asked, queries, page)
    by_rule = rules.of_remark(run, asked, Remark(reply.intent))
    if by_rule.intent in (Intent.MORE, Intent.SHORTER):  # The last answer may have drawn on several pages.
        wider = _searching(run, asked if question else by_rule, queries, page)
        return replace(wider, intent=by_rule.intent, searches=(*by_rule.searches, *wider.searches))
    return by_rule


def _searching(run: Context, asked: Plan, queries: list[str], page: str) -> Plan:
    """The question itself is always searched for: a model's own words for it may miss."""
    searches = [
        replace(plans.search(run, query, asked.language), defines=definitions.asked_for(query))
        for query in dict.fromkeys((asked.question, *queries))
    ]
    if page:
        searches[0] = replace(searches[0], defines="", near=(page,), lean=2, doubtful=True)
    return Plan(asked.question, asked.language, searches=tuple(searches))


def _day(text: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(text.strip())
    return None
