"""Markdown to blocks. Prose is cut from the source at the parser's offsets, so it keeps its wording."""

import html
import re
from collections.abc import Iterator
from typing import Any

import pyromark

from chat.corpus.ingest.readers import components, dialects, footnotes, markup, notation
from chat.corpus.ingest.readers.blocks import Block, Code, Heading, Prose

_PARSER = pyromark.Markdown(
    options=pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
)
_BLOCKS = {"Paragraph", "List", "BlockQuote", "Table", "FootnoteDefinition"}
# What is left of a quotation's marks around a cut, and a footnote's label.
_EDGES = re.compile(r"\A(?:[ \t>]*+\n)*+[ \t]*+(?:\[\^[^\]\n]++\]: *)?")
_CITED = re.compile(r"\[\^([^\]\s]{1,50}+)\](?!:)")
_TAG = re.compile(r"<(/?)([\w-]*)")
_COMPONENT = re.compile(rf"<([A-Z][a-z][\w.]*+)(\s{components.ATTRIBUTES})>")
_PLAIN_TAGS = {"", "a", "abbr", "b", "br", "button", "em", "font", "mark", "small", "strong", "u"}
"""They change only how their text looks."""
_MAX_OPEN_TAGS = 20
_CODE_LABEL = re.compile(
    r"""\b(?:title|file(?:name)?|tab|label)=(?:"([^"]*)"|'([^']*)'|([^\s,}]+))|\[(.*)\]"""
)

Event = tuple[str, str, Any, int, int]
"""`Start`, `End` or nothing; the element's name; its details; and the bytes it spans."""


def blocks(text: str, *, mdx: bool = False, liquid: bool = False) -> list[Block]:
    """`liquid` says that the generator runs Liquid on all of a page, its code included."""
    walk = _Walk(dialects.to_commonmark(text, mdx=mdx, liquid=liquid), mdx)
    return list(footnotes.placed(walk.run(), walk.notes))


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
        self.copied = self.depth = self.note_start = 0
        self.marks: dict[str, str] = {}
        self.defined = set(re.findall(r"\n\[\^([^\]\s]{1,50}+)\]:", text))
        self.notes: dict[str, list[Block]] = {}
        self.open_tags: list[tuple[str, int, int]] = []
        """Each inline element's name, and where it starts in `prose` and in `html`."""
        self.html: list[str] = []
        """What has been read since the first of them opened."""
        self.is_struck = self.is_in_table = False
        self.note_label = ""

    def run(self) -> list[Block]:
        for event in self.events:
            self.visit(*event)
        return self.blocks

    def visit(self, edge: str, name: str, detail: Any, start: int, end: int) -> None:
        if self.open_tags:
            self.html.append(_html(edge, name, detail))
        if name == "Text":
            return
        if name in _BLOCKS:
            self.enter(start) if edge == "Start" else self.leave(name, end)
            self.is_in_table = (edge, name) == ("Start", "Table")
            if name == "FootnoteDefinition":
                self.footnote(edge, detail)
        elif name in ("Heading", "CodeBlock", "HtmlBlock"):
            self.close_prose(start)
            self.blocks += self.leaf(name, detail)
            self.copied = end
        else:
            self.inline(edge, name, detail, start, end)

    def inline(self, edge: str, name: str, detail: Any, start: int, end: int) -> None:
        if name == "Link":
            self.link(start, end)
        elif name == "Image":
            self.image(start, end)
        elif name == "InlineHtml":
            self.tag(detail, start, end)
        elif name == "Strikethrough" and self.source.startswith(b"~~", start):
            self.tag("<del>", start, start + 2) if edge == "Start" else self.tag("</del>", end - 2, end)
        elif name == "FootnoteReference":
            self.insert(start, end, self.mark(detail))
        elif name == "Rule":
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

    def insert(self, start: int, end: int, text: str) -> None:
        self.replace(start, end, text)
        self.html.append(html.escape(text))

    def close_prose(self, end: int) -> None:
        self.replace(end, end)
        self.open_tags, self.html = [], []
        lines = _EDGES.sub("", b"".join(self.prose).decode()).split("\n")
        while lines and not lines[-1].strip(" \t>"):
            lines.pop()
        text = "\n".join(lines).rstrip()
        if self.depth and re.search(r"\w", re.sub(r"\A\d+[.)]\Z", "", text)):
            self.blocks.append(Prose(notation.struck(text) if self.is_struck else text))
        self.prose = []

    def mark(self, label: str) -> str:
        return self.marks.setdefault(label.lower(), footnotes.mark(len(self.marks) + 1))

    def footnote(self, edge: str, label: str) -> None:
        if edge == "Start":
            self.note_start, self.note_label = len(self.blocks), label
        else:
            self.notes[self.mark(self.note_label)] = self.blocks[self.note_start :]
            del self.blocks[self.note_start :]

    def tag(self, written: str, start: int, end: int) -> None:
        """An element is given to the reader of HTML whole, once it closes."""
        closing, name = (_TAG.findall(written.lower()) or [("", "")])[0]
        self.replace(start, end, " " * (name == "br"))
        if name in ("img", "input") or _COMPONENT.fullmatch(written):
            self.splice(_with_components(written), end)
        elif closing:
            at = max((n for n, opened in enumerate(self.open_tags) if opened[0] == name), default=None)
            if at is not None:
                _, in_prose, in_html = self.open_tags[at]
                del self.open_tags[at:], self.prose[in_prose:]
                self.splice("".join(self.html[in_html:]), end)
        elif name not in _PLAIN_TAGS and len(self.open_tags) < _MAX_OPEN_TAGS:
            if not self.open_tags:
                self.html = [written]
            self.open_tags.append((name, len(self.prose), len(self.html) - 1))

    def splice(self, written: str, end: int) -> None:
        text = markup.inline(written, in_cell=self.is_in_table)
        before = next(filter(None, reversed(self.prose)), b"")
        if text.startswith("~~") and before[-1:].strip(b" (*_\n"):  # Marks that touch a word are not seen.
            text = f" {text}"
        if text.endswith("~~") and self.source[end : end + 1].strip(b" .,;:!?)*_\n"):
            text = f"{text} "
        self.prose.append(text.encode())

    def image(self, start: int, end: int) -> None:
        alt = "".join(event[2] for event in self.inside("Image") if event[1] in ("Text", "Code"))
        self.insert(start, end, re.sub(r"([<\[|])", r"\\\1", notation.picture(alt)))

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
            if edge := re.fullmatch(r"\s*<(/?)(?:del|s|strike)>\s*", text):
                self.is_struck = not edge[1]
            shown = markup.fragment_blocks(_with_components(text), in_markdown=True)
            return [inner for block in shown for inner in self.reread(block)]
        if detail == "Indented" and self.mdx:  # MDX has no indented code: this is a component's content.
            return self.reread(Prose(text))
        info = "" if detail == "Indented" else detail["Fenced"][:300]
        language = re.search(r"[A-Za-z][\w+#-]{0,19}", _CODE_LABEL.sub("", info))
        label = "".join((_CODE_LABEL.findall(info) or [""])[0])
        code = Code(text.strip("\n"), language[0] if language else "")
        return [*(self.reread(Prose(label)) if label else ()), code] if text.strip() else []

    def reread(self, block: Block) -> list[Block]:
        if not isinstance(block, Prose):
            return [block]
        # Read by itself, the text has no definitions for its footnotes.
        text = _CITED.sub(lambda c: self.mark(c[1]) if c[1] in self.defined else c[0], block.text)
        return _Walk(text, self.mdx).run()


def _html(edge: str, name: str, detail: Any) -> str:
    """An inline event as HTML, without its emphasis or its link."""
    if name == "Strikethrough":
        return "<del>" if edge == "Start" else "</del>"
    if name in ("Text", "Code"):
        return html.escape(detail) if name == "Text" else f"<code>{html.escape(detail)}</code>"
    return _with_components(detail) if name == "InlineHtml" else " " * name.endswith("Break")


def _with_components(written: str) -> str:
    """VitePress and others allow components in plain Markdown."""
    shown = components.Components()
    return _COMPONENT.sub(lambda tag: html.escape(shown.text(tag[1], tag[2].rstrip("/"))), written)


def _heading(level: int, events: list[Event]) -> Heading:
    """Its text is what a generator makes its id from, with all its spaces, since each becomes a dash."""
    text, typeset, parts, images = [], [], [], 0
    for edge, name, detail, _, _ in events:
        if name == "Image":
            images += 1 if edge == "Start" else -1
        elif not images:
            parts.append(_html(edge, name, detail))
            if name in ("Text", "Code", "SoftBreak"):
                text.append(detail or " ")
                typeset.append(text[-1] if name == "Code" else re.sub("---?", "—", text[-1]))
    if text and parts[-1].startswith(dialects.BESIDE_HEADING):
        text[-1], typeset[-1] = text[-1].rstrip(), typeset[-1].rstrip()
    has_markup = any(event[1] in ("InlineHtml", "Strikethrough") for event in events)
    shown = markup.fragment_text("".join(parts)) if has_markup else ""
    return Heading(level, "".join(text), typeset="".join(typeset), shown=shown)
