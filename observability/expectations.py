"""What an owner expected of an answer: a page, some words, or both."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from chat.corpus.queries import Hit, PageRef
from chat.text.terms import fold

_LINK_TARGET = re.compile(r"\]\(https?://[^)\s]*\)")


def folded(text: str) -> str:
    """Text without what a reader would not count as a difference: case, width, spacing and emphasis."""
    plain = unicodedata.normalize("NFKC", text).casefold().translate(dict.fromkeys(map(ord, "*`\\")))
    return " ".join(plain.split())


def contains(text: str, wanted: str) -> bool:
    """In either Chinese script, outside links' addresses, and not as a part of a longer number."""
    pattern = re.escape(words := fold(folded(wanted)))
    pattern = r"(?<!\d)" * words[:1].isdigit() + pattern + r"(?!\d)" * words[-1:].isdigit()
    return re.search(pattern, fold(folded(_LINK_TARGET.sub("]", text)))) is not None


def names_page(wanted: str, url: str, slug: str) -> bool:
    """Whether `wanted`, a slug or a URL with or without its scheme and host, is this page."""
    given, page = urlsplit(wanted), urlsplit(url)
    path, own = unquote(given.path).strip("/"), unquote(page.path).strip("/")
    same_path = path in (own, f"{page.netloc}/{own}".strip("/"))
    return wanted == slug or (same_path and given.netloc.lower() in ("", page.netloc.lower()))


@dataclass(frozen=True, slots=True)
class Expectation:
    page: str = ""
    text: str = ""

    def __bool__(self) -> bool:
        return bool(self.page or self.text)

    def is_page(self, url: str, slug: str) -> bool:
        return not self.page or names_page(self.page, url, slug)

    def met_by(self, answer: str, sources: Iterable[PageRef]) -> bool:
        cited = not self.page or any(self.is_page(page.url, page.slug) for page in sources)
        return cited and contains(answer, self.text)

    def rank_in(self, hits: Iterable[Hit]) -> int | None:
        """The place, from 1, of the first passage that holds what was expected."""
        for rank, hit in enumerate(hits, 1):
            whole = "\n".join((hit.page.title, *hit.headings, hit.text))
            if self.is_page(hit.page.url, hit.page.slug) and contains(whole, self.text):
                return rank
        return None
