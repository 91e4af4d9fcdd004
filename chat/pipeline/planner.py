"""Planner: what is being asked, in which language, and of what kind."""

from contextlib import suppress
from dataclasses import dataclass

from chat.pipeline import followups, languages, listings, prompting
from chat.pipeline.engine import Context
from chat.pipeline.followups import FollowUp, Kind
from chat.pipeline.replies import read_json, schema_of
from chat.providers.errors import ProviderError

MAX_REWRITE_LENGTH = 1000


@dataclass(frozen=True, slots=True)
class Plan:
    question: str
    """The question as it would be asked with no history."""
    language: str
    catalogue_topic: str | None = None
    follow_up: FollowUp | None = None
    """Set where rules, and not a model, joined the question to its subject."""


@dataclass(frozen=True, slots=True)
class _Rewrite:
    standalone_question: str


_SCHEMA = schema_of(_Rewrite)


async def plan(run: Context) -> Plan:
    language = languages.answer_language(run.question, run.history)
    question = languages.without_request(run.question)
    as_asked = Plan(question, language, listings.catalogue_topic(question))
    if not run.history.turns:
        return as_asked
    if run.has_model("planner") and (rewritten := await _rewrite(run)):
        return Plan(rewritten, language, listings.catalogue_topic(rewritten))
    follow_up = followups.recognise(question)
    if follow_up is None or as_asked.catalogue_topic is not None:
        return as_asked
    previous = run.history.turns[-1].standalone_question
    listed = listings.catalogue_topic(previous.split(followups.JOIN)[0])
    if listed is not None and follow_up.kind is Kind.ELLIPSIS:
        return Plan(listings.question_for(follow_up.focus, language), language, follow_up.focus)
    return Plan(followups.in_context(follow_up, question, listed or previous), language, None, follow_up)


async def _rewrite(run: Context) -> str:
    prompt = prompting.sections(conversation=prompting.conversation(run.history), question=run.question)
    with suppress(ProviderError):  # The step records it, and the rules take over.
        reply = await run.ask("planner", prompting.instructions("planner"), prompt, _SCHEMA)
        rewrite = read_json(reply.text, _Rewrite)
        if rewrite and len(rewrite.standalone_question) <= MAX_REWRITE_LENGTH:
            return rewrite.standalone_question.strip()
    return ""
