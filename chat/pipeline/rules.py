"""The plan that a question's own signals give, with no model."""

from dataclasses import replace

from chat.corpus.queries import SearchRequest
from chat.pipeline import languages, plans
from chat.pipeline.engine import Context
from chat.pipeline.plans import Intent, Plan
from chat.pipeline.run import Focus, RunInput
from chat.pipeline.signals import aspects, comparisons, followups, listings, remarks
from chat.pipeline.signals.followups import FollowUp, Kind
from chat.pipeline.signals.remarks import Remark
from chat.text import definitions

JOIN = " → "
LEAN = {Kind.PRONOUN: 2.0, Kind.BARE: 2.0, Kind.MORE: 2.0, Kind.ELLIPSIS: 1.0}
THREAD_LEAN, PAGE_LEAN = 0.25, 0.1
"""For a question that names its own subject, context only breaks ties."""


def plan(run: Context, reworded: str = "") -> Plan:
    language = languages.answer_language(run.question, run.history)
    question = reworded or languages.without_request(run.question)
    if not remarks.recognise(question):
        question = remarks.without_opener(question)
    asked, focus = Plan(question, language), focus_of(run)
    if (picked := remarks.pick(question)) and -len(focus.listed) <= picked[0] < len(focus.listed):
        url, rest = focus.listed[picked[0]], picked[1].strip()
        if remarks.names_nothing(rest):
            return of_page(run, asked, url)
        return _answer(run, replace(asked, question=rest), Focus(pages=(url,)))
    if listing := listings.recognise(question, language, run.today or listings.ANY_DAY):
        return replace(asked, intent=Intent.LIST, listing=listing)
    if remark := remarks.recognise(question):
        if focus.pages and remarks.asks_for_a_maker(question):
            return _leaning(run, asked, FollowUp(Kind.PRONOUN, question), focus)
        return of_remark(run, asked, remark)
    if sides := comparisons.sides(question):
        return _comparison(run, asked, sides, focus)
    answer = _answer(run, asked, focus)
    return replace(answer, searches=tuple(replace(s, may_be_remark=True) for s in answer.searches))


def focus_of(run: Context | RunInput) -> Focus:
    """A visitor who has moved to another page means that page by "this", and no longer the last answer."""
    focus = run.history.focus
    if run.page and (not (focus.questions or focus.listing) or focus.at != run.page.url):
        stayed = run.page.url in focus.pages
        return focus if stayed else Focus(pages=(run.page.url,), listed=focus.listed, listing=focus.listing)
    return focus


def of_page(run: Context, asked: Plan, url: str) -> Plan:
    reading = replace(plans.search(run, "", asked.language), page=url)
    return replace(asked, intent=Intent.PAGE, searches=(reading,))


def of_remark(run: Context, asked: Plan, remark: Remark) -> Plan:
    focus, about = focus_of(run), run.profile.about
    if remark is Remark.MORE and focus.listing and not focus.pages:
        return replace(asked, intent=Intent.LIST, listing=replace(focus.listing, language=asked.language))
    if remark is Remark.AUTHOR and not run.profile.authors:
        search = plans.search(run, f"Who is the author of {run.profile.name}?", asked.language)
        return replace(asked, searches=(replace(search, near=(about.url,), lean=1) if about else search,))
    if (
        remark is Remark.SUMMARY
        and run.page
        and (remarks.names_a_page(asked.question) or not focus.questions)
    ):
        return of_page(run, asked, run.page.url)
    if remark in (Remark.SUMMARY, Remark.MORE, Remark.SHORTER) and focus.pages:
        if remark is Remark.SUMMARY or not focus.passage:
            return of_page(run, asked, focus.pages[0])
        reading = replace(plans.search(run, "", asked.language), page=focus.pages[0], start=focus.passage)
        intent = Intent.MORE if remark is Remark.MORE else Intent.SHORTER
        return Plan(JOIN.join(reversed(focus.questions)), asked.language, intent, (reading,))
    if remark is Remark.SUMMARY and not remarks.names_a_page(asked.question):
        remark = Remark.SITE  # "What is all this about?"
    return replace(asked, intent=Intent.REMARK, remark=remark)


def _comparison(run: Context, asked: Plan, sides: tuple[str, ...], focus: Focus) -> Plan:
    """A side that is only "it" is the subject so far."""
    named = [
        focus.questions[0] if focus.questions and remarks.names_nothing(side) else side for side in sides
    ]
    whole = _answer(run, asked, focus)
    searches = (*whole.searches, *(_alone(run, side, asked.language) for side in named))
    return replace(whole, intent=Intent.COMPARISON, searches=searches, instead=None)


def _answer(run: Context, asked: Plan, focus: Focus) -> Plan:
    follow_up = (
        followups.recognise(asked.question) if focus.questions or focus.pages or focus.listing else None
    )
    if follow_up and follow_up.kind is Kind.ELLIPSIS and focus.listing and follow_up.focus:
        listing = replace(focus.listing, topic=follow_up.focus, skip=0)
        return Plan(listings.question_for(listing), asked.language, Intent.LIST, listing=listing)
    if follow_up:
        return _leaning(run, asked, follow_up, focus)
    near = tuple(dict.fromkeys((*focus.pages, *([run.page.url] if run.page else ()))))
    lean = THREAD_LEAN if focus.questions else PAGE_LEAN if near else 0
    search = replace(
        _alone(run, asked.question, asked.language), earlier=focus.questions, near=near, lean=lean
    )
    return replace(asked, searches=(search,))


def _leaning(run: Context, asked: Plan, follow_up: FollowUp, focus: Focus) -> Plan:
    own = plans.search(run, follow_up.focus, asked.language)
    search = replace(own, earlier=focus.questions, near=focus.pages, lean=LEAN[follow_up.kind])
    search = replace(
        search, shown=focus.passage, alternatives=aspects.words_for(follow_up.focus, asked.language)
    )
    question = JOIN.join((*reversed(focus.questions), follow_up.focus))
    instead = _alone(run, follow_up.focus, asked.language) if follow_up.may_stand_alone else None
    return Plan(question, asked.language, searches=(search,), instead=instead)


def _alone(run: Context, question: str, language: str) -> SearchRequest:
    return replace(plans.search(run, question, language), defines=definitions.asked_for(question))
