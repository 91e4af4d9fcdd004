"""What a passage is found by: its text, its place on the page, and what the page says of itself."""

import re
from collections.abc import Sequence

from chat.corpus import postings
from chat.corpus.models import Passage
from chat.corpus.terms import terms

_RELEASE_NOTES = re.compile(
    r"release[ _-]?notes|change[ _-]?log|(?:更新|變更|变更)(?:日誌|日志|紀錄|記錄|记录)|(?:版本|發行|发行|发布)[說说]明",
    re.I,
)
# Release notes name every feature many times over, and explain none.
RELEASE_NOTES_PRIOR = 0.6


def is_release_notes(title: str, url: str) -> bool:
    return bool(_RELEASE_NOTES.fullmatch(title) or any(map(_RELEASE_NOTES.fullmatch, re.split("[/.]", url))))


def embedded_text(title: str, headings: Sequence[str], text: str) -> str:
    """A passage as the models read it: under its headings, without marks that only cost them time."""
    return f"{' > '.join([title, *headings])}\n{text}".replace("**", "").replace("`", "")


def postings_of(passage: Passage) -> postings.Postings:
    page = passage.page
    found_by = terms(embedded_text(page.title, passage.headings, passage.text))
    found_by += terms(passage.headings[-1] if passage.headings else page.title)
    if passage.position == 0:
        found_by += terms("\n".join([*page.tags, *page.categories, page.series]))
    prior = RELEASE_NOTES_PRIOR if is_release_notes(page.title, page.url) else 1.0
    return postings.weigh(passage.pk, found_by, len(passage.text.encode()), prior)
