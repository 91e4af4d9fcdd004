"""What a passage is found by: its text, its place on the page, and what the page says of itself."""

import enum
import functools
import html
import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote, urlsplit

from chat.corpus.index import postings
from chat.corpus.models import Page, Passage
from chat.text import definitions
from chat.text.scripts import ENGLISH
from chat.text.terms import fold, terms

_RELEASE_NOTES = re.compile(
    r"release[ _-]?notes|change[ _-]?log"
    r"|(?:更新|變更|变更)(?:日誌|日志|紀錄|記錄|记录)|(?:版本|發行|发行|发布)[說说]明",
    re.I,
)
# Release notes name every feature many times over, and explain none.
RELEASE_NOTES_PRIOR = 0.6
_LINKS = re.compile(
    r"\W*(?:references?|(?:further|related|more|recommended) (?:reading|posts|articles|links|resources)"
    r"|see also|(?:external |useful )?links|sources|bibliography|table of contents"
    r"|参考(?:资料|文献|链接|连结|来源)?|延伸阅读|相关(?:文章|链接|连结|阅读)|资料来源|目录)\W*",
    re.IGNORECASE,
)
LINKS_PRIOR = 0.3
_SUMMING_UP = re.compile(
    r"\W*(?:tl;?dr|(?:in )?(?:summary|short|conclusion)|recap|overall|(?:key )?takeaways?"
    r"|(?:the )?bottom line|wrapping up"
    r"|.{0,4}(?:总结|结论|小结|结语|摘要)|重点(?:整理|回顾)|回顾|整体来说)\W*",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&#?\w{2,8};")
_WORD = re.compile(r"(?<![a-z0-9])[a-z]{4,28}(?![a-z0-9]|['’]t)")


@functools.lru_cache(maxsize=4096)
def is_release_notes(title: str, url: str) -> bool:
    return bool(_RELEASE_NOTES.fullmatch(title) or any(map(_RELEASE_NOTES.fullmatch, re.split("[/.]", url))))


def lists_links(headings: Sequence[str], text: str) -> bool:
    """Whether a passage only points elsewhere. Such a list names its subject on every line."""
    return text.startswith(("- ", "* ", "1. ")) and any(_LINKS.fullmatch(fold(h)) for h in headings[-2:])


def sums_up(headings: Sequence[str]) -> bool:
    """Whether a passage stands under a main heading such as "Recap" or "Conclusion"."""
    return len(headings) == 1 and bool(_SUMMING_UP.fullmatch(fold(headings[0])))


def words_of(passage: Passage) -> list[str]:
    return _WORD.findall(embedded_text(passage.page.title, passage.headings, passage.text).lower())


def embedded_text(title: str, headings: Sequence[str], text: str) -> str:
    """A passage as the models read it: under its headings, without marks that only cost them time."""
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).replace("\xad", "")
    return f"{' > '.join([title, *headings])}\n{text}".replace("**", "").replace("`", "")


class Space(enum.IntEnum):
    """Each language has its own postings, as a term that is rare in one may be common in the other."""

    ENGLISH = 0
    CHINESE = 1
    TOPICS = 2
    """What whole pages are about, filed under each page's first passage."""

    @classmethod
    def of(cls, language: str) -> "Space":
        return cls.ENGLISH if language == ENGLISH else cls.CHINESE


class Mention(enum.IntEnum):
    """Where a page names a topic. This is the posting's weight in `Space.TOPICS`."""

    DESCRIPTION = 1
    TITLE = 2
    LABEL = 3


def postings_of(passage: Passage) -> Iterator[postings.Postings]:
    page = passage.page
    found_by = terms(embedded_text(page.title, passage.headings, passage.text))
    found_by += terms(passage.headings[-1] if passage.headings else page.title)
    if passage.position == 0:
        found_by += terms(_labels(page))
        yield postings.pack(passage.pk, _topics(page), Space.TOPICS)
    prior = RELEASE_NOTES_PRIOR if is_release_notes(page.title, page.url) else 1.0
    prior *= LINKS_PRIOR if lists_links(passage.headings, passage.text) else 1
    weights = postings.weigh(found_by, len(passage.text.encode()), prior)
    weights |= dict.fromkeys(definitions.defined_in(passage.text), 1.0)
    yield postings.pack(passage.pk, weights, Space.of(page.language))


def _labels(page: Page) -> str:
    return "\n".join([*page.tags, *page.categories, page.series])


def _topics(page: Page) -> dict[str, float]:
    """A docs site has no tags, but its folders do the same job."""
    folders, _, name = unquote(urlsplit(page.url).path).strip("/").rpartition("/")
    places = {
        Mention.DESCRIPTION: f"{page.description}\n{page.summary}",
        Mention.TITLE: f"{page.title}\n{name}",
        Mention.LABEL: f"{_labels(page)}\n{folders}",
    }
    return {term: mention for mention, text in places.items() for term in terms(text)}
