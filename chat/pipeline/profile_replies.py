"""Replies that need no search: small talk, and what the site's profile says of it."""

from chat.corpus.queries import PageRef
from chat.pipeline import citations, markdown
from chat.pipeline.engine import Context
from chat.pipeline.plans import Plan
from chat.pipeline.run import Outcome, RunResult
from chat.pipeline.signals.remarks import Remark
from chat.pipeline.wording import WORDING


def reply(run: Context, plan: Plan) -> RunResult:
    site, words = run.profile, WORDING[plan.language]
    facts = {
        "site": citations.as_text(site.name) or words.this_site,
        "topics": words.comma.join(map(citations.as_text, site.topics)),
        "authors": words.comma.join(map(citations.as_text, site.authors)),
        "description": citations.as_text(site.description),
        "welcome": citations.as_text(run.config.welcome_message),
        "pages": f"{site.pages:,}",
    }
    topics = [words.topics] if site.topics else []
    outcome, page = Outcome.SMALL_TALK, None
    match plan.remark:
        case Remark.SITE:
            outcome, page = Outcome.QUOTED, site.home
            lines = [
                words.site,
                *["{description}"] * bool(site.description),
                *topics,
                *[words.authors] * bool(site.authors),
            ]
        case Remark.AUTHOR:
            outcome, page, lines = Outcome.QUOTED, site.about, [words.authors]
        case Remark.ASSISTANT:
            lines = [words.assistant, *topics]
        case Remark.HELLO:
            lines = ["{welcome}" if run.config.welcome_message else words.hello]
        case Remark.THANKS:
            lines = [words.thanks]
        case Remark.GOODBYE:
            lines = [words.goodbye]
        case Remark.NOTED:
            lines = [words.noted]
        case _:  # More, less or a summary, with nothing to apply it to.
            outcome, lines = Outcome.DECLINED, [words.no_subject]
    sources: tuple[PageRef, ...] = (page,) if page else ()
    answer = "\n\n".join(line.format(**facts) for line in lines)
    return RunResult(
        answer + "".join(f" {markdown.link('[1]', p.url)}" for p in sources), outcome, plan.question, sources
    )
