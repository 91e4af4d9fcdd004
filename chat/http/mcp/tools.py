"""The tools that anyone may call."""

import asyncio
from collections.abc import Iterable
from typing import Annotated

import anyio
from pydantic import BaseModel, Field

from chat.corpus import addresses
from chat.corpus.live import LiveIndex
from chat.http import events, search_api
from chat.http.mcp.server import asker, tool
from chat.models import ChatLog, Passage
from chat.runtime import db
from chat.turn import steps
from chat.turn.record import Turn
from chat.turn.refusals import invalid
from chat.turn.request import MAX_MESSAGE_LENGTH, TurnRequest

PAGES_PER_MINUTE = 60
PART_LENGTH = 20_000  # Agents cut a result off at about 25,000 tokens, and a Chinese character can be one.

Words = Annotated[str, Field(max_length=MAX_MESSAGE_LENGTH)]


class Link(BaseModel):
    title: str
    url: str


class Answer(BaseModel):
    answer: str = Field(description="Markdown, with citations as links.")
    outcome: str = Field(description="`declined` means that the site has no answer.")
    sources: list[Link]
    related: list[Link] = Field(description="Other pages on the subject or, after a decline, the closest.")
    thread_id: str = Field(description="Send it with a follow-up question.")
    trace_id: str = Field(description="The reference to quote to the site's owner, if the answer is wrong.")
    remaining: int | None = Field(description="Questions left today.")


@tool()
async def search(query: Words) -> search_api.Results:
    """Find the site's passages on a subject, best first, each with its URL. English and Chinese both work."""
    await asker.get().throttle("search", search_api.PER_MINUTE)
    return await search_api.find(query, staff=False)


@tool(structured=False)
async def read_page(url: str, part: Annotated[int, Field(ge=1)] = 1) -> str:
    """Read one of the site's pages as Markdown, by its URL or path. A long page comes in parts."""
    await asker.get().throttle("read_page", PAGES_PER_MINUTE)
    page, fixes = await addresses.page_at(url), (await LiveIndex.now()).fixes
    if page is None or fixes.excludes(page.url):
        raise invalid("No indexed page is at that URL. Use one that `search` or `ask` gave.", 404)
    passages = Passage.objects.filter(page__url=page.url).order_by("position")
    rows = await db.select(passages, "headings", "anchor", "text")
    parts = _in_parts(row for row in rows if not fixes.excludes(page.url, row[1]))
    if part > len(parts):
        raise invalid(f"The page ends with part {len(parts)}.")
    more = f"(Part {part} of {len(parts)}. Ask for part {part + 1} to read on.)" if part < len(parts) else ""
    return f"# {page.title}\n\n{page.url}\n\n{parts[part - 1]}{more}".strip()


def _in_parts(passages: Iterable[tuple[list[str], str, str]]) -> list[str]:
    parts, section = [""], None
    for headings, anchor, text in passages:
        if len(parts[-1]) > PART_LENGTH:
            parts.append("")
        if headings and (headings, anchor) != section:
            parts[-1] += f"## {' › '.join(headings)}\n\n"
        parts[-1] += f"{text}\n\n"
        section = headings, anchor
    return parts


@tool()
async def ask(question: Words, thread_id: str = "", page_url: str = "") -> Answer:
    """Get a short answer from the site's pages, with citations. It counts against a daily quota.

    For a follow-up, send the last answer's `thread_id`. `page_url` is the page that "this page" means.
    """
    turn = await _take(asker.get().request(question, thread_id, page_url=page_url))
    log = turn.log
    if log.status != ChatLog.Status.COMPLETED:
        raise events.failure(log.status, log.trace_id)
    return Answer(
        answer=log.answer,
        outcome=log.outcome,
        sources=log.sources,
        related=log.related,
        thread_id=turn.request.thread_name,
        trace_id=log.trace_id,
        remaining=turn.remaining,
    )


class _Agent(steps.Caller):
    def __init__(self) -> None:
        self.gone = asyncio.Event()

    async def leaves(self) -> None:
        await self.gone.wait()


async def _take(request: TurnRequest) -> Turn:
    """The SDK cancels a call whose agent has left. Cancelled, a turn would be refunded as our own failure."""
    agent = _Agent()
    taking = asyncio.create_task(steps.take(request, agent))
    try:
        return await asyncio.shield(taking)
    finally:
        agent.gone.set()
        with anyio.CancelScope(shield=True):
            await asyncio.wait([taking])
