"""What a site says of itself, in its configuration or on its home page."""

import re
from dataclasses import astuple, dataclass

from django.utils.html import strip_tags

from chat.corpus.ingest.readers.front_matter import Fields

_ANY_HOME = re.compile(
    r"(?i)home(?: ?page)?|index|readme|welcome!?|intro(?:duction)?|overview|get(?:ting)? started"
    r"|documentation|docs|首[頁页]|主[頁页]|[簡简]介|[歡欢]迎"
)
TITLE_SEPARATOR = re.compile(r" [|·•–—-] |\s*｜\s*")


@dataclass(frozen=True, slots=True)
class Masthead:
    name: str = ""
    description: str = ""
    authors: tuple[str, ...] = ()
    url: str = ""
    """Where the home page is, whether or not it is indexed."""

    def __or__(self, other: "Masthead") -> "Masthead":
        """What this one leaves empty is taken from the other."""
        return Masthead(*(own or theirs for own, theirs in zip(astuple(self), astuple(other), strict=True)))


def stated_in(fields: Fields, prefix: str = "") -> Masthead:
    """Themes share these names, some with a prefix such as `site_`."""

    def named(*names: str) -> list[str]:
        return [prefix + name for name in names]

    return Masthead(
        strip_tags(fields.text(*named("title", "name"))),
        strip_tags(fields.text(*named("description", "desc", "tagline", "subtitle"))),
        fields.people(*named("authors", "author")),
    )


def in_home_title(title: str) -> str:
    """The site's name in "Home | Shop", "Shop - kettles for all" or "Welcome to Shop"."""
    name = next((part for part in TITLE_SEPARATOR.split(title) if not _ANY_HOME.fullmatch(part)), "")
    return re.sub(r"(?i)\A(?:welcome to |[歡欢]迎[來来]到 ?)(.+?)[!！]?\Z", r"\1", name)
