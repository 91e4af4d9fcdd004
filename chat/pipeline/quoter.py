"""Quoter: an answer in the site's own words, for when no model writes one."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace

from chat.corpus.index import fields
from chat.corpus.queries import Hit, PageRef, QuoteRequest
from chat.pipeline import citations, markdown
from chat.pipeline.engine import Context
from chat.pipeline.plans import Intent, Plan
from chat.pipeline.research import Findings
from chat.pipeline.wording import WORDING
from chat.text.terms import question_terms, terms

QUOTE_CHARACTERS = 540  # With the lead-in and the marks, a quoted answer stays within 600.
SHORT_CHARACTERS, SUMMARY_CHARACTERS = 180, 900
MAX_SECTIONS = 8

Quoted = list[tuple[Hit, str]]


async def answer(run: Context, plan: Plan, findings: Findings) -> tuple[str, tuple[PageRef, ...]]:
    """An answer and its sources. Both are empty if there is nothing to quote."""
    words, notes = WORDING[plan.language], []
    if plan.intent is Intent.COMPARISON:
        quotes = await _of_each_side(run, plan, findings)
        lacking = [
            s.question for s, found in zip(plan.searches[1:], findings.each[1:], strict=True) if not found
        ]
        notes = [words.nothing_on.format(side=markdown.escape(side)) for side in lacking if len(quotes) < 2]
    elif plan.intent is Intent.PAGE:
        quotes = await _summary(run, findings.evidence)
    elif any(hit.preferred for hit in findings.evidence):
        quotes = await _preferred(run, plan, findings)
    else:
        quotes = await _quotes(run, _request(run, plan, findings))
    if not quotes:
        return "", ()
    sources = citations.pages_of(hit for hit, _ in quotes)
    blocks = [_block(hit, text, sources) for hit, text in quotes]
    if plan.intent is Intent.PAGE and (sections := _sections(findings.evidence)):
        notes.append(words.sections + words.comma.join(sections))
    return "\n\n".join((words.quoting, *blocks, *notes)), sources


def _request(run: Context, plan: Plan, findings: Findings) -> QuoteRequest:
    search = findings.search
    asked = QuoteRequest(plan.question, findings.evidence, QUOTE_CHARACTERS, run.config.reranker_enabled)
    match plan.intent:
        case Intent.MORE:  # Read on from where the last quote stopped.
            said = [turn.answer for turn in run.history.turns]
            in_order = tuple(replace(hit, score=-place) for place, hit in enumerate(findings.evidence))
            return replace(
                asked, question="", evidence=in_order, said=markdown.without_links("\n".join(said))
            )
        case Intent.SHORTER:
            last = "".join(run.history.focus.questions[:1])
            return replace(
                asked, question=last, evidence=findings.evidence[:1], max_characters=SHORT_CHARACTERS
            )
    if search is None:
        return asked
    return replace(asked, question=" ".join((search.question, *search.alternatives)), defines=search.defines)


async def _preferred(run: Context, plan: Plan, findings: Findings) -> Quoted:
    """Whole passages: the question's words have failed once already, so they do not choose sentences."""
    quotes = [(hit, hit.text) for hit in findings.evidence if hit.preferred]
    others = tuple(hit for hit in findings.evidence if not hit.preferred)
    if run.has_model("writer") or (findings.search and findings.search.fix):
        return quotes  # The others are for a model to judge.
    return quotes + (await _quotes(run, replace(_request(run, plan, findings), evidence=others)))[:1]


async def _summary(run: Context, outline: Sequence[Hit]) -> Quoted:
    """A page's opening, and the section in which it sums itself up."""
    parts = [outline[0], *(hit for hit in outline[1:] if fields.sums_up(hit.headings))][:2]
    room = SUMMARY_CHARACTERS // len(parts)
    return [quote for hit in parts for quote in await _quotes(run, QuoteRequest("", (hit,), room))]


async def _of_each_side(run: Context, plan: Plan, findings: Findings) -> Quoted:
    """A passage that sets the two sides against each other is better than one on each."""
    whole, *sides = findings.each
    names = [set(question_terms(search.question)) for search in plan.searches[1:]]

    def has_both(hit: Hit) -> bool:
        held = set(terms(" ".join((*hit.headings[-1:], hit.text))))
        return all(2 * len(name & held) > len(name) for name in names)

    if both := tuple(filter(has_both, whole)):
        return await _quotes(run, QuoteRequest(plan.searches[0].question, both, QUOTE_CHARACTERS))
    quotes: Quoted = []
    for search, found in zip(plan.searches[1:], sides, strict=True):
        request = QuoteRequest(search.question, found[:1], QUOTE_CHARACTERS // 2, defines=search.defines)
        quotes += [quote for quote in await _quotes(run, request) if quote not in quotes][:1]
    return quotes


async def _quotes(run: Context, request: QuoteRequest) -> Quoted:
    found = (await run.index.quote(request)).quotes if request.evidence else ()
    return [(request.evidence[quote.evidence_index], quote.text) for quote in found]


def _sections(evidence: Sequence[Hit]) -> list[str]:
    """Links to a page's main sections, which say what its opening does not."""
    tops = {hit.headings[0]: hit.url for hit in reversed(evidence) if hit.headings}
    ordered = dict.fromkeys(hit.headings[0] for hit in evidence if hit.headings)
    return [markdown.link(markdown.escape(name), tops[name]) for name in list(ordered)[:MAX_SECTIONS]]


def _block(hit: Hit, text: str, sources: Sequence[PageRef]) -> str:
    """A quote stands under its own heading, so that its "No!" cannot pass for a reply to the visitor."""
    heading = "".join(f"**{markdown.escape(' '.join(name.split()))}**\n\n" for name in hit.headings[-1:])
    quoted = textwrap.indent(citations.publish(heading + text, [hit]), "> ", lambda _: True)
    # On the same line, a citation would become part of a code block or a table.
    gap = "\n>\n> " if quoted.endswith(("```", "~~~", "|")) else " "
    whole = quoted + gap + citations.citation(hit, sources)
    if citations.links_only_to(whole, [hit]) and markdown.destinations(whole)[-1:] == [
        markdown.destination(hit.url)
    ]:
        return whole
    return f"> {markdown.escape(' '.join(text.split()))} {citations.citation(hit, sources)}"
