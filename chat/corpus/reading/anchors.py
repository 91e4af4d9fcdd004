"""The ids that Markdown renderers give to headings."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from chat.corpus.reading.blocks import Block, Heading

_EXPLICIT = re.compile(r"\{:? *(?:\.[\w-]+ +)*#([^\s{}]+)[^{}]*\} *\Z|\{:? *(?:\.|[\w-]+=)[^{}]*\} *\Z")


def github_slug(text: str) -> str:
    kept = (c for c in text.lower() if c in " -" or unicodedata.category(c).startswith(_WORD_CATEGORIES))
    return "".join(kept).replace(" ", "-")


_WORD_CATEGORIES = ("L", "M", "Nd", "Nl", "Pc")


@dataclass(frozen=True, slots=True)
class AnchorRule:
    slug: Callable[[str], str] = github_slug
    repeat: str = "{}-{}"
    """How a second heading with the same slug is numbered."""
    explicit: bool = True
    """Whether `{#id}` sets the id, or is more of the heading's text."""
    levels: range = range(1, 7)
    """The headings that get an id."""
    numbers_empty: bool = False
    """Whether a heading with no slug is known by its number alone, the first one too."""

    def apply(self, blocks: Sequence[Block]) -> Iterator[Block]:
        taken: set[str] = {""} if self.numbers_empty else set()
        repeats: Counter[str] = Counter()
        for block in blocks:
            if not isinstance(block, Heading) or block.anchor is not None:
                yield block
                continue
            written = _EXPLICIT.search(block.text)
            text = block.text[: written.start()].rstrip() if written else block.text
            anchor = written[1] if written and self.explicit else None
            if anchor is None:
                anchor = slug = self.slug(text if self.explicit else block.text)
                while anchor in taken:
                    repeats[slug] += 1
                    anchor = self.repeat.format(slug, repeats[slug])
            taken.add(anchor)
            yield Heading(block.level, " ".join(text.split()), anchor if block.level in self.levels else "")
