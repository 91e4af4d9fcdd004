"""A page as a reader hands it to the index."""

from dataclasses import dataclass
from datetime import date, datetime


@dataclass(frozen=True, slots=True)
class Chunk:
    """A passage-to-be: a few paragraphs from one section, as Markdown."""

    headings: tuple[str, ...]
    """The path down to the section, outermost first, without the page's title."""
    anchor: str
    """The id of the section's heading on the published page; empty above the first heading."""
    text: str


@dataclass(frozen=True, slots=True)
class Document:
    location: str
    """Where the source keeps the page: a relative file path or a URL."""
    url: str
    slug: str
    title: str
    language: str
    """`en`, `zh-Hant` or `zh-Hans`: see `chat.text.scripts`."""
    translation_key: str
    """Shared by the translations of one page, and by no other page."""
    chunks: tuple[Chunk, ...]
    description: str = ""
    summary: str = ""
    tags: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    authors: tuple[str, ...] = ()
    series: str = ""
    published_at: datetime | None = None
    fingerprint: str = ""
    """Whatever lets the reader tell next time, without parsing, that the page has not changed."""

    @property
    def published_on(self) -> date | None:
        return self.published_at.date() if self.published_at else None
