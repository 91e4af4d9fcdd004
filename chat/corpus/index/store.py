"""Writes to the index. Each is one transaction, and moves the version if a search could tell."""

import contextlib
import dataclasses
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import msgspec
from django.db import transaction
from django.db.models import Count, Q

from chat.corpus.documents import Chunk, Document
from chat.corpus.index import fields, postings
from chat.corpus.models import IndexState, Page, Passage, Word
from chat.corpus.sources import Source
from chat.runtime import db
from chat.text import recipes

PAGE_FIELDS = [field.name for field in dataclasses.fields(Document) if field.name != "chunks"] + [
    "published_on"
]


async def version() -> int:
    rows = await db.fetch("SELECT version FROM index_state")
    return int(rows[0][0]) if rows else 0


@contextlib.contextmanager
def writing() -> Iterator[IndexState]:
    """A transaction that has the index to itself. Searches go on reading the last committed one."""
    with transaction.atomic():
        state, _ = IndexState.objects.select_for_update().get_or_create(pk=1)
        yield state
        state.save()


def apply(source: Source, documents: Iterable[Document], remove: Iterable[int] = ()) -> None:
    """Store documents, in place of pages at the same URL or location, and remove the pages with these ids."""
    by_url = {document.url: document for document in documents}
    with writing() as state:
        pages, displaced = _match(source, list(by_url.values()))
        doomed = (displaced | set(remove)) - {page.pk for page in pages}
        outdated = [page.pk for page, d in zip(pages, by_url.values(), strict=True) if page.hash != _hash(d)]
        stale = list(
            Passage.objects.filter(page__in=[*doomed, *filter(None, outdated)]).values_list("pk", flat=True)
        )
        deleted, _ = Page.objects.filter(pk__in=doomed).delete()
        changed = _save_pages(source, pages, list(by_url.values()))
        if changed or deleted:
            derive(state, stale, _save_passages(changed))
            state.passages = dict(Passage.objects.values_list("page__language").annotate(Count("pk")))


def derive(state: IndexState, removed: Sequence[int], added: Sequence[Passage]) -> None:
    """Update all that is derived from passages. Syncs and rebuilds both come through here, in `writing`."""
    postings.replace(removed, [found for passage in added for found in fields.postings_of(passage)])
    words = {word for passage in added for word in fields.words_of(passage)}
    Word.objects.bulk_create(map(Word, sorted(words)), batch_size=5000, ignore_conflicts=True)
    for shard in {str(passage.pk // postings.SHARD_SIZE) for passage in added}:
        state.tokenising[shard] = min(state.tokenising.get(shard, recipes.TOKENISING), recipes.TOKENISING)
    state.version += 1


def _match(source: Source, documents: Sequence[Document]) -> tuple[list[Page], set[int]]:
    """The page that each document takes over, or a new one; and every page that stands in their way."""
    here = Q(source=source, location__in=[document.location for document in documents])
    existing = list(Page.objects.filter(here | Q(url__in=[document.url for document in documents])))
    at_url = {page.url: page for page in existing}
    taken = {document.url for document in documents}
    moved = {page.location: page for page in existing if page.url not in taken}
    pages = [at_url.get(d.url) or moved.pop(d.location, None) or Page() for d in documents]
    return pages, {page.pk for page in existing}


def _save_pages(source: Source, pages: list[Page], documents: list[Document]) -> list[tuple[Page, Document]]:
    """Returns those whose content changed."""
    changed = []
    for page, document in zip(pages, documents, strict=True):
        if page.hash != (new_hash := _hash(document)):
            changed.append((page, document))
        page.source, page.hash = source, new_hash
        for name in PAGE_FIELDS:
            value = getattr(document, name)
            setattr(page, name, list(value) if isinstance(value, tuple) else value)
    columns = ["source", "hash", *PAGE_FIELDS]
    Page.objects.bulk_create(pages, update_conflicts=True, unique_fields=["pk"], update_fields=columns)
    return changed


def _save_passages(changed: list[tuple[Page, Document]]) -> list[Passage]:
    """A passage that reads the same keeps its row, and so its vector."""
    spare = defaultdict(list)
    for pk, *key in Passage.objects.filter(page__in=[page for page, _ in changed]).values_list(
        "pk", "page", "hash"
    ):
        spare[tuple(key)].append(pk)
    passages = []
    for page, document in changed:
        for position, chunk in enumerate(_chunks(document)):
            passage = Passage(
                page=page,
                position=position,
                headings=list(chunk.headings),
                anchor=chunk.anchor,
                text=chunk.text,
            )
            passage.hash = _digest(fields.embedded_text(page.title, chunk.headings, chunk.text))
            if same := spare[page.pk, passage.hash]:
                passage.pk = same.pop()
            passages.append(passage)
    Passage.objects.filter(pk__in=[pk for left in spare.values() for pk in left]).delete()
    columns = ["position", "headings", "anchor", "text"]
    return Passage.objects.bulk_create(
        passages, batch_size=1000, update_conflicts=True, unique_fields=["pk"], update_fields=columns
    )


def _chunks(document: Document) -> tuple[Chunk, ...]:
    """What a page says of itself is evidence too, and a page with no text is still found by its title."""
    opening = document.chunks[0].text if document.chunks else ""
    about = [text for text in dict.fromkeys([document.description, document.summary]) if text not in opening]
    card = "\n\n".join(about) or ("" if document.chunks else document.title)
    return (Chunk((), "", card), *document.chunks) if card else document.chunks


def _hash(document: Document) -> str:
    return _digest(dataclasses.replace(document, chunks=_chunks(document), location="", fingerprint=""))


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:32]
