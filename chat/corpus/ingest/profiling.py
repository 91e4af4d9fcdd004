"""Works out the site's profile from what its sources and their pages say."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

import msgspec
from django.db import connection, transaction
from django.utils.text import Truncator

from chat.corpus import profile, urls
from chat.corpus.index import store
from chat.corpus.ingest import naming
from chat.corpus.ingest.readers import locales
from chat.corpus.ingest.readers.masthead import Masthead
from chat.corpus.models import PAGE_COLUMNS, Page
from chat.corpus.queries import MAX_TOPICS, PageRef, Profile
from chat.corpus.sources import Source

MAX_AUTHORS = 10
MAX_NAME, MAX_DESCRIPTION = 100, 500
"""Characters. A profile goes into prompts."""

_ABOUT = re.compile(
    r"about(?:[-_ ]?(?:me|us|th(?:is|e)[-_ ](?:site|blog|author)))?|[關关][於于](?:我[們们]?|本站|作者)?"
)
_SENTENCES = re.compile(r"\w[^\n\[\]<>`*|]{15,300}[.。!！]")
_NO_TOPIC = {"uncategorized", "uncategorised", "未分類", "未分类"}


def refresh() -> None:
    with store.writing() as state:
        state.profile = msgspec.to_builtins(_profile())
        transaction.on_commit(profile.forget)


def _profile() -> Profile:
    pages = _without_translations(list(Page.objects.order_by("url")))
    if not pages:
        return Profile()
    sources = Source.objects.in_bulk()
    largest_first = [sources[pk] for pk, _ in Counter(page.source_id for page in pages).most_common()]
    mastheads = {source.pk: msgspec.convert(source.masthead, Masthead) for source in largest_first}
    stated = reduce(or_, mastheads.values())
    paths = {page: _path(page, mastheads[page.source_id].url) for page in pages}
    home = next((p for pk in mastheads for p in pages if p.source_id == pk and not paths[p]), None)
    about = min((p for p in pages if _is_about(p, paths[p])), key=lambda p: len(paths[p]), default=None)
    name = stated.name or naming.guess(largest_first[0], stated.url, home, [page.title for page in pages])
    authors = _commonest([*(page.authors for page in pages), *[stated.authors] * len(pages)])
    return Profile(
        name=Truncator(name).chars(MAX_NAME),
        description=Truncator(stated.description or (_opening(home) if home else "")).chars(MAX_DESCRIPTION),
        authors=authors[:MAX_AUTHORS],
        topics=_topics(paths)[:MAX_TOPICS],
        pages=len(pages),
        home=_reference(home) if home else None,
        about=_reference(about) if about else None,
    )


def _without_translations(pages: Sequence[Page]) -> list[Page]:
    """Each page once: the home page as visitors land on it, and the rest in the commonest language."""
    share = Counter(page.language for page in pages)
    homes = {url.rstrip("/") for url in Source.objects.values_list("masthead__url", flat=True) if url}
    chosen: dict[str, Page] = {}
    for page in sorted(pages, key=lambda p: (p.url.rstrip("/") not in homes, -share[p.language], p.language)):
        chosen.setdefault(page.translation_key, page)
    return list(chosen.values())


def _path(page: Page, home_url: str) -> tuple[str, ...]:
    """The steps from the home page to this one, without the marks of its language."""
    own, root = (locales.translation_key(urls.site_path(url), page.language) for url in (page.url, home_url))
    steps = f"{own.removesuffix('.html')}/".removeprefix(f"{root}/").split("/")
    return tuple(filter(None, [*steps, page.url.partition("?")[2]]))


def _is_about(page: Page, path: tuple[str, ...]) -> bool:
    """An "About" deep in a manual is about its own chapter."""
    steps = _past_containers(path)
    return len(steps) == 1 and any(_ABOUT.fullmatch(name.lower()) for name in (*steps, page.title))


def _past_containers(path: tuple[str, ...]) -> tuple[str, ...]:
    """A folder such as `posts` or `2024` says nothing of what is in it."""
    while len(path) > 1 and (path[0].lower() in naming.CONTAINERS or path[0].isdecimal()):
        path = path[1:]
    return path


def _opening(home: Page) -> str:
    """Its description, or else its first paragraph of plain sentences."""
    paragraphs = (home.passages.order_by("position").values_list("text", flat=True).first() or "").split(
        "\n\n"
    )
    return home.description or home.summary or next(filter(_SENTENCES.fullmatch, paragraphs), "")


def _topics(paths: dict[Page, tuple[str, ...]]) -> tuple[str, ...]:
    """Of the first kind of label that tells pages apart, which a lone category does not."""
    kinds = [(page.categories for page in paths), (page.tags for page in paths), _sections(paths)]
    found = [tuple(t for t in _commonest(kind) if t.lower() not in _NO_TOPIC) for kind in kinds]
    return next((topics for topics in found if len(topics) > 1), max(found, key=len))


def _sections(paths: dict[Page, tuple[str, ...]]) -> Iterable[list[str]]:
    """For each page in a top-level folder, the title of that folder's own page, or else its name."""
    steps = [(page, _past_containers(path)) for page, path in paths.items()]
    titles = {path[0]: page.title for page, path in steps if len(path) == 1}
    return ([titles.get(path[0]) or re.sub("[-_]", " ", path[0])] for _, path in steps if len(path) > 1)


def _commonest(lists: Iterable[Iterable[str]]) -> tuple[str, ...]:
    """Each label once, whatever its case, in its usual spelling."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for labels in lists:
        for label in labels:
            spellings[label.casefold()][label[:MAX_NAME]] += 1
    return tuple(each.most_common(1)[0][0] for each in sorted(spellings.values(), key=lambda c: -c.total()))


def _reference(page: Page) -> PageRef:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {PAGE_COLUMNS} FROM pages g WHERE id = %s", [page.pk])
        return PageRef(*cursor.fetchone())
