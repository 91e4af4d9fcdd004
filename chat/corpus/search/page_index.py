"""Reading a page by its structure: around a hit (PageIndex), from a passage onwards, or as an outline."""

from chat.corpus.index import fields
from chat.corpus.models import PAGE_COLUMNS
from chat.corpus.queries import PageRef
from chat.corpus.search.retrieval import Candidate
from chat.runtime import db

REACH = 6
"""Passages on either side of the hit that the walk may visit."""
MAX_ADDED = 2
MAX_READ = 120

_PASSAGES = f"""
SELECT page_id, position, translation_key, headings, anchor, text, p.hash, {PAGE_COLUMNS}
FROM passages p JOIN pages g ON g.id = page_id
"""
_AROUND = f"{_PASSAGES} WHERE page_id = %s AND g.hash = %s AND position BETWEEN %s AND %s"
_ONWARDS = f"""{_PASSAGES} WHERE url = %s
AND position >= coalesce((SELECT min(position) FROM passages WHERE page_id = g.id AND hash = %s), 0)
ORDER BY position LIMIT {MAX_READ}
"""


async def around(hit: Candidate) -> list[Candidate]:
    """The rest of the hit's section, then its subsections, then the text of the sections above it."""
    near = await _read(_AROUND, hit.page_id, hit.page.hash, hit.position - REACH, hit.position + REACH)
    near = [c for c in near if c.position != hit.position and _steps(hit.headings, c.headings) is not None]
    near.sort(key=lambda c: (_steps(hit.headings, c.headings), abs(c.position - hit.position - 0.1)))
    return near[:MAX_ADDED]


async def onwards(url: str, start: str) -> list[Candidate]:
    """A page's passages from the one with this hash. With none, what outlines the page comes first."""
    passages = [c for c in await _read(_ONWARDS, url, start) if not c.lists_links]
    openings = {tuple(c.headings): c.position for c in reversed(passages)}

    def depth(c: Candidate) -> tuple[bool, bool, int]:
        goes_on = openings[tuple(c.headings)] != c.position
        is_key = c is passages[0] or (fields.sums_up(c.headings) and not goes_on)
        return not is_key, bool(c.headings) and goes_on, len(c.headings)

    return passages if start else sorted(passages, key=depth)


async def _read(statement: str, *params: object) -> list[Candidate]:
    return [
        Candidate(page_id, position, key, headings, anchor, text, digest, PageRef(*page))
        for page_id, position, key, headings, anchor, text, digest, *page in await db.fetch(statement, params)
    ]


def _steps(start: list[str], end: list[str]) -> float | None:
    """How far one section is below or above another; None for one on another branch."""
    if end[: len(start)] == start:
        return len(end) - len(start)
    return len(start) - len(end) + 0.5 if start[: len(end)] == end else None
