"""HTML elements to blocks."""

import itertools
import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from chat.corpus.ingest.readers.blocks import Block, Code, Heading, Prose, backticks
from chat.corpus.ingest.readers.entries import PageError

MAX_DEPTH = 300
"""The cost of parsing grows with the square of the depth, and real pages stay under a hundred."""
_CONTAINER = re.compile(r"<(/?)(?:div|section|article|aside|blockquote|details|pre|table|[uod]l)[\s>]", re.I)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCK_TAGS = {
    *("address", "article", "aside", "blockquote", "dd", "details", "div", "dl", "dt", "fieldset"),
    *("figcaption", "figure", "footer", "header", "hr", "label", "li", "main", "ol", "p", "section"),
    *("summary", "table", "td", "th", "tr", "ul"),
}
_UNSEEN_TAGS = {
    *("-comment", "audio", "button", "canvas", "dialog", "iframe", "nav", "noscript", "object"),
    *("script", "select", "style", "svg", "template", "textarea", "title", "video"),
}
_LOOKS_LIKE_MARKUP = re.compile(r"(?<!\\)(?=<[A-Za-z/!?])|\A(?=#{1,6} |```|~~~)")
_SPACES = re.compile(r"[ \t\r\n\f\u200b]+")


def parse(html: str | bytes) -> LexborHTMLParser:
    """Bytes are decoded as the page says. Raises `PageError`."""
    html = html_to_unicode(None, html)[1] if isinstance(html, bytes) else html
    edges = _CONTAINER.findall(html)
    if max(itertools.accumulate(-1 if closing else 1 for closing in edges), default=0) > MAX_DEPTH:
        raise PageError("nested too deeply")
    return LexborHTMLParser(html)


def fragment_blocks(html: str) -> list[Block]:
    body = parse(html).body
    return blocks(body) if body else []


def blocks(root: LexborNode) -> list[Block]:
    walk = _Walk()
    walk.children(root)
    walk.close_prose()
    return walk.blocks


def text_of(node: LexborNode) -> str:
    return _SPACES.sub(" ", node.text()).strip()


def heading_text(node: LexborNode) -> str:
    """Without the sign that themes add to link to the heading."""
    return re.sub(r"\A[#¶§] | ?[¶§]\Z| #\Z", "", text_of(node))


class _Walk:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.prose: list[str] = []
        self.marker = ""
        """The bullet or number that the next piece of prose starts with."""

    def children(self, node: LexborNode) -> None:
        for child in node.iter(include_text=True):
            self.visit(child)

    def visit(self, node: LexborNode) -> None:
        tag = node.tag
        if tag == "-text":
            self.prose.append(_LOOKS_LIKE_MARKUP.sub(r"\\", node.text()))
        elif tag in ("code", "kbd") and not node.css_first("pre"):
            self.prose.append(_code_span(text_of(node)))
        elif tag == "br":
            self.prose.append(" ")
        elif tag in _BLOCK_TAGS or tag in _HEADINGS or tag == "pre":
            self.close_prose()
            self.block(tag, node)
            self.close_prose()
        elif tag not in _UNSEEN_TAGS:
            self.children(node)

    def block(self, tag: str, node: LexborNode) -> None:
        if tag in _HEADINGS:
            self.blocks.append(Heading(_HEADINGS[tag], heading_text(node), _anchor(node)))
        elif tag == "pre":
            self.blocks += _code(node)
        elif tag == "table" and not node.css_first("pre, h1, h2, h3, td table"):
            self.blocks += _table(node)
        elif tag in ("ul", "ol"):
            for number, item in enumerate(node.iter(), start=1):
                self.marker = "- " if tag == "ul" else f"{number}. "
                self.visit(item)
            self.marker = ""
        else:
            self.children(node)

    def close_prose(self) -> None:
        text = _SPACES.sub(" ", "".join(self.prose)).strip()
        if re.search(r"\w", text):
            self.blocks.append(Prose(self.marker + text))
            self.marker = ""
        self.prose = []


def _code_span(text: str) -> str:
    ticks = backticks(text, at_least=1)
    return text and (f"`{text}`" if ticks == "`" else f"{ticks} {text} {ticks}")


def _anchor(heading: LexborNode) -> str:
    """The heading's id, or that of a link inside it or of the section that it opens."""
    holders = [heading, *heading.css("[id], a[name]")]
    if heading.parent and heading.parent.tag == "section" and next(heading.parent.iter()) == heading:
        holders.append(heading.parent)
    return next(filter(None, (n.attributes.get("id") or n.attributes.get("name") for n in holders)), "")


def _code(pre: LexborNode) -> Iterator[Code]:
    # Some highlighters end a line with an element, not with a newline.
    for line in pre.css("div.ec-line, div.token-line:not(:has(br)), br"):
        line.insert_after("\n")
    wrapper = pre.parent
    around = (pre.css_first("code"), pre, wrapper, wrapper and wrapper.parent)
    labels = " ".join(f"{name}={value}" for node in around if node for name, value in node.attributes.items())
    language = re.search(r"(?:\blanguage-|data-lang(?:uage)?=)([\w+#-]{1,20})", labels)
    if text := pre.text().strip("\n").rstrip():
        yield Code(text, language[1] if language else "")


def _table(table: LexborNode) -> Iterator[Prose]:
    def cell(node: LexborNode) -> str:
        parts = (_code_span(b.text) if isinstance(b, Code) else b.text for b in blocks(node))
        return " ".join(parts).replace("|", "\\|")

    rows = [cells for row in table.css("tr") if (cells := [cell(node) for node in row.iter()])]
    if any(map(any, rows)):
        rows.insert(1, ["---"] * len(rows[0]))
        yield Prose("\n".join(f"| {' | '.join(row)} |" for row in rows))
