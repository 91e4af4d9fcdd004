"""PageIndex: from the best hit, walk its page's heading tree for the text that the hit leaves out."""

from chat.corpus.search.retrieval import Candidate
from chat.runtime import db

REACH = 6
"""Passages on either side of the hit that the walk may visit."""
MAX_ADDED = 2

_AROUND = """
SELECT position, headings, anchor, text, hash FROM passages
WHERE page_id = %(page)s AND position BETWEEN %(first)s AND %(last)s
  AND (SELECT hash FROM pages WHERE id = %(page)s) = %(hash)s
"""


async def around(hit: Candidate) -> list[Candidate]:
    """The rest of the hit's section, then its subsections, then the text of the sections above it."""
    span = {"first": hit.position - REACH, "last": hit.position + REACH}
    rows = await db.fetch(_AROUND, {"page": hit.page_id, "hash": hit.page.hash, **span})
    near = [
        Candidate(hit.page_id, position, hit.translation_key, headings, anchor, text, digest, hit.page)
        for position, headings, anchor, text, digest in rows
        if position != hit.position and _steps(hit.headings, headings) is not None
    ]
    near.sort(key=lambda c: (_steps(hit.headings, c.headings), abs(c.position - hit.position - 0.1)))
    return near[:MAX_ADDED]


def _steps(start: list[str], end: list[str]) -> float | None:
    """How far one section is below or above another; None for one on another branch."""
    if end[: len(start)] == start:
        return len(end) - len(start)
    return len(start) - len(end) + 0.5 if start[: len(end)] == end else None
