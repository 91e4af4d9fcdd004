"""Puts a page's metadata and body together as a document, whichever format they came in."""

import dataclasses
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from chat.corpus import urls
from chat.corpus.documents import Document
from chat.corpus.ingest.readers import chunker, locales, visibility
from chat.corpus.ingest.readers.blocks import Block, Heading, Prose
from chat.corpus.ingest.readers.entries import PageError, WithheldError
from chat.corpus.ingest.readers.front_matter import Fields
from chat.text import recipes

_MAX_TITLE = 300


@dataclass(frozen=True, slots=True)
class Address:
    location: str
    url: str
    slug: str
    identity: str
    """A host and a path, in which translations differ only by their marks of language."""
    locale: str = ""
    """The language that the site's theme or configuration suggests."""
    original: str = ""
    """The one of its translations that they all go by, where the page lists them."""


def fingerprint(content: bytes, *context: object) -> str:
    """Changes with a page's bytes, and with anything else that decides how they are read."""
    return hashlib.sha256(
        repr((recipes.READING, chunker.PASSAGE_SIZE, context)).encode() + content
    ).hexdigest()[:32]


def check_public(fields: Fields) -> None:
    """Raise `WithheldError` for a page that its author keeps from readers or from search engines."""
    for name in visibility.NAMES:
        visibility.check(name, fields.text(name))
    head = fields.get("head")  # Starlight's extra tags.
    rules = [Fields(tag).table("attrs").text("content") for tag in head] if isinstance(head, list) else []
    if "noindex" in " ".join(rules).lower() or fields.table("search").flag("exclude"):
        raise WithheldError("noindex")


def check_due(fields: Fields, date: datetime | None) -> None:
    now = datetime.now(UTC)
    if date and date > now:
        raise WithheldError(f"not due until {date:%Y-%m-%d %H:%M %z}")
    if (expiry := fields.date("expiryDate", "unpublishDate")) and expiry <= now:
        raise WithheldError(f"expired on {expiry:%Y-%m-%d}")


def document(
    address: Address, fields: Fields, date: datetime | None, blocks: Sequence[Block], fingerprint: str
) -> Document:
    if len(address.url) > urls.MAX_URL:
        raise PageError(f"its URL is longer than the limit of {urls.MAX_URL:,} characters")
    locales.check_not_foreign(address.locale, address.url)
    title, body = _take_title(fields.text("title"), blocks)
    description, summary = fields.text("description", "excerpt", "subtitle"), fields.text("tldr", "summary")
    chunks = chunker.chunks(body) or chunker.chunks([Prose(text) for text in (summary, description) if text])
    if not chunks:
        raise WithheldError("no text")
    declared = fields.text("lang", "language", "locale")
    language = locales.language_of([Prose(title), *body], declared, address.locale, address.identity)
    key = fields.text("translationKey", "translationId", "i18nKey")
    host = address.identity.partition("/")[0]
    return Document(
        location=address.location,
        url=address.url,
        slug=address.slug,
        title=(title or address.slug)[:_MAX_TITLE],
        language=language,
        translation_key=f"{host}#{key[:200]}"
        if key
        else locales.translation_key(address.original or address.identity, language),
        chunks=tuple(dataclasses.replace(chunk, anchor=urls.fragment(chunk.anchor)) for chunk in chunks),
        description=description,
        summary=summary,
        tags=fields.texts("tags", "tag", "keywords"),
        categories=fields.texts("categories", "category"),
        authors=fields.people("authors", "author"),
        series=fields.text("series"),
        published_at=date,
        fingerprint=fingerprint,
    )


def _take_title(title: str, blocks: Sequence[Block]) -> tuple[str, Sequence[Block]]:
    """The first top heading is the page's title, not a section, unless the page has another title."""
    for position, block in enumerate(blocks):
        if isinstance(block, Heading):
            if block.level == 1 and (not title or block.text == title):
                return block.text, [*blocks[:position], *blocks[position + 1 :]]
            break
    return title, blocks
