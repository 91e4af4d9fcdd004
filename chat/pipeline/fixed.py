"""Questions that the owner has settled with a fix: a written answer, or a page to answer from."""

from dataclasses import replace

from chat.corpus.queries import Asked, Ruling
from chat.pipeline import languages, plans, rules
from chat.pipeline.engine import Context
from chat.pipeline.focus import MAX_LENGTH
from chat.pipeline.plans import Plan
from chat.pipeline.run import Focus, Outcome, RunInput, RunResult
from chat.pipeline.signals import followups, remarks
from chat.pipeline.signals.remarks import Remark

MAY_LEAN = 4
"""With up to this many words of its own, as "mine needs a login" has, a question may be about its thread."""


def asked(given: RunInput) -> Asked:
    """The question, with the subject or the page that it leans on. No model is needed to tell."""
    question, focus = languages.without_request(given.question), rules.focus_of(given)
    follows = followups.recognise(question) is not None
    points = remarks.recognise(question) is Remark.SUMMARY or remarks.pick(question) is not None
    if focus.questions and (follows or points):
        return Asked(question, focus.questions[-1])
    # Every question is asked on some page, and in a longer one "it" is as likely the site's product.
    words = len(remarks.subject_words(question))
    is_slight = words <= followups.FEW_WORDS
    if given.page and (points or (follows and (is_slight or remarks.names_a_page(question)))):
        return Asked(question, given.page.title, given.page.url)
    return Asked(question, after=focus.questions[-1] if focus.questions and words <= MAY_LEAN else "")


def plan(run: Context, ruling: Ruling) -> Plan:
    """A model also sees what search finds, as it can tell when the page does not answer after all."""
    usual = rules.plan(run)
    question = languages.without_request(run.question)
    preferred = replace(plans.search(run, question, usual.language), fix=ruling.fix)
    others = usual.searches[:1] if run.has_model("writer") else ()
    instead = usual.searches[0] if usual.searches else None
    return Plan(usual.question, usual.language, searches=(preferred, *others), instead=instead)


async def written(run: Context, ruling: Ruling) -> RunResult:
    async with run.step("Planner") as details:
        details["written_answer"] = True
    question = rules.plan(run).question
    urls = tuple(page.url for page in ruling.pages)
    focus = Focus((question[:MAX_LENGTH],), urls, listed=urls, at=run.page.url if run.page else "")
    return RunResult(ruling.answer, Outcome.ANSWERED, question, ruling.pages, focus=focus)
