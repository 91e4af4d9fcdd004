"""A page's body as a flat run of headings, prose and code, whichever format it came in."""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Heading:
    level: int
    text: str
    anchor: str | None = None
    """None until the site's generator has been asked what id it would give."""
    typeset: str = ""
    """The text with `--` and `---` made into dashes, except in code."""
    shown: str = ""
    """What a browser shows, where markup makes that differ from the text."""


@dataclass(frozen=True, slots=True)
class Prose:
    text: str
    """A paragraph, list or table, as Markdown with no links, images or HTML."""


@dataclass(frozen=True, slots=True)
class Code:
    text: str
    language: str = ""

    def fenced(self) -> str:
        fence = backticks(self.text, at_least=3)
        return f"{fence}{self.language}\n{self.text}\n{fence}"


Block = Heading | Prose | Code


def backticks(text: str, at_least: int) -> str:
    """A run of backticks that nothing in `text` can close."""
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])


def code_span(text: str) -> str:
    ticks = backticks(text, at_least=1)
    return text and (f"`{text}`" if ticks == "`" else f"{ticks} {text} {ticks}")
