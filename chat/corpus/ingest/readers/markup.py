"""HTML elements to blocks."""

import itertools
import re
from collections.abc import Iterator

import pyromark
from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from chat.corpus.ingest.readers import footnotes, notation, panels, rendering, tables
from chat.corpus.ingest.readers.blocks import Block, Code, Heading, Prose, code_span
from chat.corpus.ingest.readers.entries import PageError

MAX_DEPTH = 300
"""The cost of parsing grows with the square of the depth, and real pages stay under a hundred."""
_CONTAINER = re.compile(r"<(/?)(?:div|section|article|aside|blockquote|details|pre|table|[uod]l)[\s>]", re.I)
_TOO_DEEP = "*" + ">*" * MAX_DEPTH
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCK_TAGS = {
    *("address", "article", "aside", "blockquote", "dd", "details", "div", "dl", "dt", "fieldset"),
    *("figcaption", "figure", "footer", "header", "hr", "label", "li", "main", "ol", "p", "section"),
    *("summary", "table", "td", "th", "tr", "ul", "caption", "center", "form", "hgroup", "legend", "pre"),
}
_UNSEEN_TAGS = {
    *("-comment", "audio", "canvas", "dialog", "iframe", "object", "select", "svg", "textarea"),
    *("title", "video"),
}
_LOOKS_LIKE_MARKUP = re.compile(r"(?<!\\)(?=<[A-Za-z/!?])|\A(?=#{1,6} |```|~~~)")
_SPACES = re.compile(r"[ \t\r\n\f\u200b]+")
_NEEDLESS_GAP = re.compile(
    f"(?<=[(（“]){rendering.GAP}++|(?<!{rendering.GAP}){rendering.GAP}++(?=[.,;:!?)”。，、；：！？）])"
)


def parse(html: str | bytes) -> LexborHTMLParser:
    """Bytes are decoded as the page says. Raises `PageError`."""
    html = html_to_unicode(None, html)[1] if isinstance(html, bytes) else html
    edges = _CONTAINER.findall(html)
    if max(itertools.accumulate(-1 if closing else 1 for closing in edges), default=0) > MAX_DEPTH:
        raise PageError("nested too deeply")
    tree = LexborHTMLParser(html)
    if html.count("<") > MAX_DEPTH and tree.css_first(_TOO_DEEP):
        raise PageError("nested too deeply")
    return tree


def fragment_blocks(html: str, *, in_markdown: bool = False) -> list[Block]:
    """`in_markdown` leaves any Markdown in the text as it is."""
    body = _fragment(html)
    return blocks(body, in_markdown=in_markdown) if body else []


def fragment_text(html: str) -> str:
    """What some inline HTML shows, with no Markdown."""
    body = _fragment(f"<body>{html}")
    return text_of(body) if body else ""


def inline(html: str, *, in_cell: bool) -> str:
    """Some inline HTML as Markdown, with any spaces at its edges."""
    body = _fragment(f"<table><td>{html}" if in_cell else f"<p>{html}")
    if (holder := body and (body.css_first("td") or body)) is None:
        return ""
    text = " ".join(tables.in_a_line(block.text) for block in _Walk(True, {}).apart(holder))
    written = holder.text()
    text = " " * written.startswith(" ") + text + " " * written.endswith(" ")
    return text.replace("|", "\\|") if in_cell else text


def _fragment(html: str) -> LexborNode | None:
    if body := parse(html).body:
        rendering.apply(body)
    return body


def blocks(root: LexborNode, *, in_markdown: bool = False) -> list[Block]:
    """Of a tree that `rendering` has been applied to."""
    walk = _Walk(in_markdown, {})
    return list(footnotes.placed(walk.read(root), walk.notes))


def text_of(node: LexborNode) -> str:
    return _spaced(node.text()).strip()


def heading_text(node: LexborNode) -> str:
    """Without the sign that themes add to link to the heading."""
    return re.sub(r"\A[#¶§] | ?[¶§]\Z| #\Z", "", text_of(node))


def _spaced(text: str) -> str:
    if rendering.GAP in text:
        text = _NEEDLESS_GAP.sub("", text).replace(rendering.GAP, " ")
    return _SPACES.sub(" ", text)


class _Walk:
    def __init__(self, in_markdown: bool, notes: dict[str, list[Block]], *, in_cell: bool = False) -> None:
        self.in_markdown, self.notes, self.in_cell = in_markdown, notes, in_cell
        self.blocks: list[Block] = []
        self.prose: list[str] = []
        self.marker = self.indent = self.term = ""
        """What the next piece of prose starts with: its bullet or number, and the term that it defines."""
        self.level = len(_HEADINGS)
        """Of the API entry that is being read. Entries rank below all headings."""

    def read(self, node: LexborNode) -> list[Block]:
        self.children(node)
        self.close_prose()
        self.close_term()
        return self.blocks

    def apart(self, node: LexborNode) -> list[Block]:
        return _Walk(self.in_markdown, self.notes, in_cell=True).read(node)

    def children(self, node: LexborNode) -> None:
        for child in node.iter(include_text=True):
            self.visit(child)

    def visit(self, node: LexborNode) -> None:
        tag = node.tag
        if tag == "-text":
            self.prose.append(_LOOKS_LIKE_MARKUP.sub(r"\\", node.text()))
        elif tag in ("code", "kbd") and not node.css_first("pre"):
            self.prose += [rendering.GAP * "".join(self.prose[-1:]).endswith("`"), code_span(text_of(node))]
        elif tag == "br":
            self.prose.append(" ")
        elif tag in _BLOCK_TAGS or tag in _HEADINGS:
            self.close_prose()
            self.block(tag, node)
            self.close_prose()
        elif tag not in _UNSEEN_TAGS:
            self.children(node)

    def block(self, tag: str, node: LexborNode) -> None:
        if mark := node.attributes.get(rendering.NOTE):
            self.notes[mark] = self.apart(node)
        elif tag in _HEADINGS:
            self.add(Heading(_HEADINGS[tag], heading_text(node), _anchor(node)))
        elif tag == "pre":
            self.add(*_code(node))
        elif tag == "table":
            self.add(*tables.blocks(node, self.apart))
        elif tag in ("ul", "ol"):
            self.items(node)
        elif tag == "dl":
            self.definitions(node)
        elif tag == "dt":
            term = " ".join(block.text for block in self.apart(node)).rstrip(":： ")
            self.term = ", ".join(filter(None, (self.term, term)))
        else:
            self.children(node)

    def items(self, node: LexborNode) -> None:
        self.close_term()
        outer, items = self.indent, list(node.iter())
        step = -1 if "reversed" in node.attributes else 1
        number = _number(node, "start", len(items) if step < 0 else 1)
        for item in items:
            number = _number(item, "value", number)
            self.marker = outer + ("- " if node.tag == "ul" else f"{number}. ")
            self.indent = "   "  # One step only: any more could be taken for code.
            self.visit(item)
            number += step
        self.marker, self.indent = "", outer

    def definitions(self, node: LexborNode) -> None:
        """An entry of Sphinx's API reference has an id, and is cited as a section of its own."""
        self.close_term()
        entry = next(node.iter(), None)
        names = entry.css(".descclassname, .descname") if entry and entry.tag == "dt" and entry.id else []
        if entry and names:
            self.level += 1
            self.add(Heading(self.level, "".join(map(text_of, names)), entry.id))
        self.children(node)
        self.close_term()
        if names:
            self.add(Heading(self.level, "", ""))
            self.level -= 1

    def add(self, *blocks: Block) -> None:
        self.close_term()
        self.blocks += blocks

    def close_term(self) -> None:
        if self.term:
            self.blocks.append(Prose(f"{self.term}:"))
        self.term = ""

    def close_prose(self) -> None:
        if not self.prose:
            return
        text, self.prose = _spaced("".join(self.prose)).strip(), []
        if text and (self.in_cell or self.term or re.search(rf"[\w{notation.TICKS}]", text)):
            text = text if self.in_markdown else _unemphasised(text)
            self.blocks.append(Prose(self.marker + (self.term and f"{self.term}: ") + text))
            self.marker = self.term = ""


def _unemphasised(text: str) -> str:
    """Escapes the marks that Markdown would take for emphasis, as in `2*3*4` and `__init__`."""
    if text.count("*") < 2 and not re.search(r"(?<!\w)_", text):
        return text
    source, marks = text.encode(), set[int]()
    for event, span in pyromark.events_with_range(text):
        if event in ({"Start": "Emphasis"}, {"Start": "Strong"}):
            width = 1 + (event == {"Start": "Strong"})
            marks.update(range(span["start"], span["start"] + width), range(span["end"] - width, span["end"]))
    cuts = itertools.pairwise([0, *sorted(marks), len(source)])
    return b"\\".join(source[start:end] for start, end in cuts).decode()


def _number(node: LexborNode, attribute: str, otherwise: int) -> int:
    given = node.attributes.get(attribute) or ""
    return int(given) if re.fullmatch("[0-9]{1,9}", given) else otherwise


def _anchor(heading: LexborNode) -> str:
    """Its id, or that of a link inside it, of the section that it opens, or of a target above it."""
    targets, before = [], panels.beside(heading, "prev")
    while before and before.tag in ("a", "span") and not before.text().strip():
        targets.append(before)
        before = panels.beside(before, "prev")
    section = heading.parent if before is None else None
    if section and section.tag == "header" and not panels.beside(section, "prev"):
        section = section.parent
    opens = section and (section.tag == "section" or "sect" in (section.attributes.get("class") or ""))
    holders = [heading, *heading.css("[id], a[name]"), *([section] if section and opens else []), *targets]
    return next(filter(None, (n.attributes.get("id") or n.attributes.get("name") for n in holders)), "")


def _code(pre: LexborNode) -> Iterator[Code]:
    # Some highlighters end a line with an element, not with a newline.
    for line in pre.css("div.ec-line, div.token-line:not(:has(br)), br"):
        line.insert_after("\n")
    wrapper = pre.parent
    around = (pre.css_first("code"), pre, wrapper, wrapper and wrapper.parent)
    labels = " ".join(f"{name}={value}" for node in around if node for name, value in node.attributes.items())
    language = re.search(r"(?:\blanguage-|data-lang(?:uage)?=)([\w+#-]{1,20})", labels)
    if text := pre.text().replace(rendering.GAP, "").strip("\n").rstrip():
        yield Code(text, language[1] if language else "")
