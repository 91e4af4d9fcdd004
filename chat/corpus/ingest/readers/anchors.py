"""The ids that Markdown renderers give to headings."""

import functools
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from chat.corpus.ingest.readers.blocks import Block, Heading

_ATTRIBUTES = re.compile(r"\{:? *(?:[#.]|data-|[\w-]+=)[^{}]*\} *\Z")
_ID = re.compile(r"""[{: ](?:#|id=["']?)([^\s{}"']+)""")
_WORD_CATEGORIES = ("L", "M", "Nd", "Nl", "Pc")


def github_slug(text: str) -> str:
    kept = (c for c in text.lower() if c in " -" or unicodedata.category(c).startswith(_WORD_CATEGORIES))
    return "".join(kept).replace(" ", "-")


@dataclass(frozen=True)
class AnchorRule:
    slug: Callable[[str], str] = github_slug
    repeat: str = "{}-{}"
    """How a second heading with the same slug is numbered."""
    explicit: bool = True
    """Whether `{#id}` sets the id, or is more of the heading's text."""
    levels: range = range(1, 7)
    """The headings that get an id."""
    typographic: bool = False
    """Whether `--` and `---` become dashes, which slugs drop."""
    numbers_empty: bool = False
    """Whether a heading with no slug is known by its number alone, the first one too."""

    @functools.cached_property
    def style(self) -> str:
        """Tells this rule from another, from one run to the next."""
        samples = ("É 字 -- A {#b}", "É 字 -- A", "É 字 -- A")
        return repr(self.apply([Heading(1, text, typeset=text.replace("--", "—")) for text in samples]))

    def apply(self, blocks: Sequence[Block]) -> list[Block]:
        """Give an id to each heading that has none."""
        taken: dict[str, int] = {"": 0} if self.numbers_empty else {}
        return [self._named(b, taken) if isinstance(b, Heading) and b.anchor is None else b for b in blocks]

    def _named(self, heading: Heading, taken: dict[str, int]) -> Heading:
        text, written = _split(heading.text)
        if not (anchor := self.explicit and written):
            shown = heading.typeset if self.typographic else heading.text
            anchor = slug = self.slug(_split(shown)[0] if self.explicit else shown)
            while anchor in taken:
                taken[slug] += 1
                anchor = self.repeat.format(slug, taken[slug])
        taken.setdefault(anchor, 0)
        return Heading(
            heading.level,
            " ".join((_split(heading.shown)[0] or text).split()),
            anchor if text.strip() and heading.level in self.levels else "",
        )


def _split(text: str) -> tuple[str, str]:
    """A heading's words, and the id that is written after them."""
    if not (attributes := _ATTRIBUTES.search(text[-300:])):
        return text, ""
    return text.removesuffix(attributes[0]).rstrip(), "".join(_ID.findall(attributes[0])[:1])
