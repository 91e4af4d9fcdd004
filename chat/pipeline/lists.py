"""A list of pages as an answer, with its count, its period and each page's date."""

from chat.corpus.queries import CatalogueRequest, CatalogueResult, Order, PageRef, Series
from chat.pipeline import citations, markdown
from chat.pipeline.wording import WORDING, Wording

DESCRIPTION_CHARACTERS = 140


def written(request: CatalogueRequest, found: CatalogueResult) -> str:
    words = WORDING[request.language]
    if not found.pages:
        return words.no_more if found.total else words.listing_none.format(period=_period(request, words))
    lead = (
        words.listing_some
        if found.remaining
        else words.listing_one
        if found.total == 1
        else words.listing_all
    )
    if (
        found.remaining
        and found.pages[0].published
        and (request.order is not Order.BEST or not request.topic)
    ):
        lead = words.listing_oldest if request.order is Order.OLDEST else words.listing_newest
    lead = words.listing_next if request.skip else lead
    items = [
        f"{number}. {_item(page, found.series.get(page.url), words)}"
        for number, page in enumerate(found.pages, 1)
    ]
    tagged = words.tagged.format(count=found.labelled) if 0 < found.labelled < found.total else ""
    lead = lead.format(total=found.total, shown=len(items), period=_period(request, words), tagged=tagged)
    return "\n".join((lead, "", *items, *(("", words.listing_more) if found.remaining else ())))


def _period(request: CatalogueRequest, words: Wording) -> str:
    form = words.between if request.since and request.until else words.since if request.since else words.until
    return form.format(since=request.since, until=request.until) if request.since or request.until else ""


def _item(page: PageRef, series: Series | None, words: Wording) -> str:
    notes = [page.published] if page.published else []
    if series:
        notes.append(
            words.series.format(parts=series.parts, name=markdown.escape(" ".join(series.name.split())))
        )
    title = markdown.link(markdown.escape(" ".join(page.title.split())), page.url)
    about = " ".join(page.description.split())
    if len(about) > DESCRIPTION_CHARACTERS:
        about = about[:DESCRIPTION_CHARACTERS].rstrip() + "…"
    rest = (f"({', '.join(notes)})" if notes else "", f"— {about}" if about else "")
    item = f"{title} {citations.publish(' '.join(filter(None, rest)), [])}".rstrip()
    # A stray backtick in the description could pair with one in the title, and undo the escaping.
    return item if markdown.destinations(item) == [markdown.destination(page.url)] else title
