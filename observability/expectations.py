"""What an owner expected of an answer: a page, one of its passages, or some words."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from chat.corpus.queries import Hit, PageRef
from chat.models import Page
from observability.matching import contains
from observability.pages import PageNames


@dataclass(frozen=True)
class Expectation:
    page: str = ""
    text: str = ""
    passage: str = ""
    """The hash of the passage that was picked."""
    search: str = ""
    """Other words to look for passages with. No answer is held to them."""

    @classmethod
    def of(cls, hit: Hit) -> Self:
        return cls(hit.url, passage=hit.hash)

    def __bool__(self) -> bool:
        return bool(self.page or self.text)

    @functools.cached_property
    def urls(self) -> frozenset[str]:
        """Of the pages in today's index that `page` names."""
        return PageNames().urls([self.page]) if self.page else frozenset()

    def is_page(self, page: PageRef) -> bool:
        if not self.page or page.url in self.urls:
            return True
        # A recording may hold a page that has since been removed.
        recorded = Page(url=page.url, slug=page.slug, title=page.title)
        return not self.urls and bool(PageNames(recorded).urls([self.page]))

    def met_by(self, answer: str, sources: Iterable[PageRef]) -> bool:
        cited = not self.page or any(map(self.is_page, sources))
        return cited and contains(answer, self.text)

    def rank_in(self, hits: Iterable[Hit]) -> int | None:
        """The place, from 1, of the first passage that holds what was expected."""
        for rank, hit in enumerate(hits, 1):
            whole = "\n".join((hit.page.title, *hit.headings, hit.text))
            if self.is_page(hit.page) and self.passage in ("", hit.hash) and contains(whole, self.text):
                return rank
        return None
