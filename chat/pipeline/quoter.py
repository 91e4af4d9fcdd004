"""Answers made of the site's own words: its best sentences, or a list of its pages."""

import re
import textwrap
from collections.abc import Sequence

from chat.corpus.queries import CatalogueResult, Hit, PageRef, QuoteRequest
from chat.pipeline import citations, markdown
from chat.pipeline.engine import Context
from chat.pipeline.followups import Kind
from chat.pipeline.planner import Plan
from chat.pipeline.research import Findings
from chat.pipeline.run import History
from chat.pipeline.wording import WORDING

QUOTE_CHARACTERS = 540  # With the lead-in and the marks, a quoted answer stays within 600.
DESCRIPTION_CHARACTERS = 140


async def extract(run: Context, plan: Plan, findings: Findings) -> tuple[str, tuple[PageRef, ...]]:
    """An answer and its sources. Both are empty if there is nothing to quote."""
    if findings.catalogue:
        return listing(findings.catalogue, plan.language), findings.catalogue.pages
    question, evidence = findings.question, findings.evidence
    if plan.follow_up and plan.follow_up.kind is Kind.MORE:
        evidence = _unquoted(evidence, run.history) or evidence
    elif plan.follow_up and plan.follow_up.kind is Kind.ELLIPSIS:
        question = plan.follow_up.focus  # The evidence is on the subject already.
    request = QuoteRequest(question, evidence, QUOTE_CHARACTERS, run.config.reranker_enabled)
    quotes = [(evidence[q.evidence_index], q.text) for q in (await run.index.quote(request)).quotes]
    sources = citations.pages_of(hit for hit, _ in quotes)
    blocks = [_block(hit, text, sources) for hit, text in quotes]
    return ("\n\n".join((WORDING[plan.language].quoting, *blocks)) if blocks else ""), sources


def _unquoted(evidence: Sequence[Hit], history: History) -> tuple[Hit, ...]:
    """The passages that the thread has not yet quoted from."""
    answers = "\n".join(markdown.without_citations(turn.answer) for turn in history.turns)
    said = re.findall(r"^> (.{12,})$", answers, re.MULTILINE)
    return tuple(hit for hit in evidence if not any(line in hit.text for line in said))


def _block(hit: Hit, text: str, sources: Sequence[PageRef]) -> str:
    quoted = textwrap.indent(citations.publish(text, [hit]), "> ", lambda _: True)
    # On the same line, a citation would become part of a code block or a table.
    gap = "\n>\n> " if quoted.endswith(("```", "~~~", "|")) else " "
    whole = quoted + gap + citations.citation(hit, sources)
    if citations.links_only_to(whole, [hit]) and markdown.destinations(whole)[-1:] == [
        markdown.destination(hit.url)
    ]:
        return whole
    return f"> {markdown.escape(' '.join(text.split()))} {citations.citation(hit, sources)}"


def listing(catalogue: CatalogueResult, language: str) -> str:
    wording, shown = WORDING[language], len(catalogue.pages)
    whole = wording.listing_one if shown == 1 else wording.listing_all
    lead = wording.listing_some if catalogue.total > shown else whole
    return "\n".join((lead.format(total=catalogue.total, shown=shown), "", *map(_item, catalogue.pages)))


def _item(page: PageRef) -> str:
    about = " ".join(page.description.split())
    if len(about) > DESCRIPTION_CHARACTERS:
        about = about[:DESCRIPTION_CHARACTERS].rstrip() + "…"
    title = markdown.link(markdown.escape(" ".join(page.title.split())), page.url)
    item = f"- {title} {citations.publish(f'— {about}', [])}"
    # A stray backtick in the description could pair with one in the title, and undo the escaping.
    return item if about and markdown.destinations(item) == [markdown.destination(page.url)] else f"- {title}"
