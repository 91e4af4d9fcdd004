"""Markdown to blocks. Prose is cut from the source at the parser's offsets, so it keeps its wording."""

import re
from collections.abc import Iterator
from typing import Any

import pyromark

from chat.corpus.ingest.readers import dialects, markup
from chat.corpus.ingest.readers.blocks import Block, Code, Heading, Prose

_PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES)
_BLOCKS = {"Paragraph", "List", "BlockQuote", "Table", "FootnoteDefinition"}
# What is left of a quotation's marks around a cut, and a footnote's label.
_EDGES = re.compile(r"\A(?:[ \t>]*+\n)*+[ \t]*+(?:\[\^[^\]\n]++\]: *)?")
_INLINE_TAGS = {"<code>": "`", "</code>": "`", "<br>": " ", "<br/>": " ", "<br />": " "}

Event = tuple[str, str, Any, int, int]
"""`Start`, `End` or nothing; the element's name; its details; and the bytes it spans."""


def blocks(text: str, *, mdx: bool = False) -> list[Block]:
    return _Walk(dialects.to_commonmark(text, mdx=mdx), mdx).run()


def _events(text: str) -> Iterator[Event]:
    def unpack(tagged: Any) -> tuple[str, Any]:
        return (tagged, None) if isinstance(tagged, str) else next(iter(tagged.items()))

    for event, span in _PARSER.events_with_range(text):
        name, detail = unpack(event)
        if name in ("Start", "End"):
            yield name, *unpack(detail), span["start"], span["end"]
        else:
            yield "", name, detail, span["start"], span["end"]


class _Walk:
    """Copies the source into the open piece of prose, stepping over whatever is to be left out."""

    def __init__(self, text: str, mdx: bool) -> None:
        self.source, self.events, self.mdx = text.encode(), _events(text), mdx
        self.blocks: list[Block] = []
        self.prose: list[bytes] = []
        self.copied = self.depth = 0

    def run(self) -> list[Block]:
        for event in self.events:
            self.visit(*event)
        return self.blocks

    def visit(self, edge: str, name: str, detail: Any, start: int, end: int) -> None:
        if name == "Text":
            return
        if name in _BLOCKS:
            self.enter(start) if edge == "Start" else self.leave(name, end)
        elif name in ("Heading", "CodeBlock", "HtmlBlock"):
            self.close_prose(start)
            self.blocks += self.leaf(name, detail)
            self.copied = end
        elif name == "Link":
            self.link(start, end)
        elif name == "Image":
            self.inside(name)
            self.replace(start, end)
        elif name == "InlineHtml":
            self.replace(start, end, _INLINE_TAGS.get(detail.lower(), ""))
        elif name in ("FootnoteReference", "Rule"):
            self.replace(start, end)

    def enter(self, start: int) -> None:
        if not self.depth:
            self.prose, self.copied = [], start
        self.depth += 1

    def leave(self, name: str, end: int) -> None:
        if self.depth == 1 or name in ("Paragraph", "Table"):
            self.close_prose(end)
        self.depth -= 1

    def replace(self, start: int, end: int, text: str = "") -> None:
        self.prose += [self.source[self.copied : start], text.encode()]
        self.copied = max(self.copied, end)

    def close_prose(self, end: int) -> None:
        self.replace(end, end)
        lines = _EDGES.sub("", b"".join(self.prose).decode()).split("\n")
        while lines and not lines[-1].strip(" \t>"):
            lines.pop()
        text = "\n".join(lines).rstrip()
        if self.depth and re.search(r"\w", re.sub(r"\A\d+[.)]\Z", "", text)):
            self.blocks.append(Prose(text))
        self.prose = []

    def inside(self, name: str) -> list[Event]:
        """Take the events up to the end of the element that has just started."""
        taken, depth = [], 1
        for event in self.events:
            if event[1] == name and (depth := depth + (1 if event[0] == "Start" else -1)) == 0:
                break
            taken.append(event)
        return taken

    def link(self, start: int, end: int) -> None:
        """Keep a link's text alone: an answer may link only to the pages that it cites."""
        label = self.inside("Link")
        self.replace(start, start + 1)
        outer, self.events = self.events, iter(label)
        self.run()
        self.events = outer
        label_end = max((event[4] for event in label), default=start + 1)
        # The parser leaves the brackets of `[label][]` out of the link's span.
        self.replace(label_end, end + 2 * self.source.startswith(b"][]", end - 1))

    def leaf(self, name: str, detail: Any) -> list[Block]:
        content = self.inside(name)
        if name == "Heading":
            return [_heading(int(detail["level"][1]), content)]
        text = "".join(event[2] for event in content)
        if name == "HtmlBlock":
            return [inner for block in markup.fragment_blocks(text) for inner in self.reread(block)]
        if detail == "Indented" and self.mdx:  # MDX has no indented code: this is a component's content.
            return self.reread(Prose(text))
        language = re.search(r"[A-Za-z][\w+#-]{0,19}", "" if detail == "Indented" else detail["Fenced"])
        return [Code(text.strip("\n"), language[0] if language else "")] if text.strip() else []

    def reread(self, block: Block) -> list[Block]:
        return _Walk(block.text, self.mdx).run() if isinstance(block, Prose) else [block]


def _heading(level: int, events: list[Event]) -> Heading:
    """Its text is what a browser would show, with all its spaces, since each becomes a dash in an id."""
    text, typeset, images = [], [], 0
    for edge, name, detail, _, _ in events:
        if name == "Image":
            images += 1 if edge == "Start" else -1
        elif name in ("Text", "Code", "SoftBreak") and not images:
            text.append(detail or " ")
            typeset.append(text[-1] if name == "Code" else re.sub("---?", "—", text[-1]))
    return Heading(level, "".join(text), typeset="".join(typeset))
