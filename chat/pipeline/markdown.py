"""Reading and writing the Markdown of answers."""

import functools
import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from urllib.parse import quote, urldefrag

from markdown_it import MarkdownIt
from markdown_it.token import Token

# Reads text as the most permissive client would, HTML included.
_reader = MarkdownIt("commonmark").enable("table")
_renderer = MarkdownIt("js-default").disable("image")
_blocks = MarkdownIt("commonmark", {"html": False}).disable("inline")

_CODE_SPAN = re.compile(r"(?<![`\\])(`+)(?!`)(?:[^\n]|\n(?!\s*\n)){1,2000}?(?<!`)\1(?!`)")
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_CITATION_LINK = re.compile(r" ?\[\[\d+\]\]\([^)\s]+\)")
_LINK = re.compile(r"\[((?:\\.|[^\[\]\\]){0,500})\]\((?:[^()\s]|\([^()\s]*\))+\)")


def split_code(text: str) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it is code."""
    lines, done = re.findall(r"[^\n]*\n|[^\n]+", text), 0
    for token in code_blocks(text):
        start, end = token.map or (0, 0)
        yield from _split_spans("".join(lines[done:start]))
        yield "".join(lines[start:end]), True
        done = end
    yield from _split_spans("".join(lines[done:]))


def _split_spans(text: str) -> Iterator[tuple[str, bool]]:
    done = 0
    for span in _CODE_SPAN.finditer(text):
        yield text[done : span.start()], False
        yield span[0], True
        done = span.end()
    yield text[done:], False


def code_blocks(text: str) -> list[Token]:
    if not re.search(r"```|~~~|    |\t", text):
        return []
    return [token for token in _blocks.parse(text) if token.type in ("fence", "code_block")]


def prose(text: str) -> str:
    """The text with a placeholder for each piece of code."""
    return "".join("…" if is_code else piece for piece, is_code in split_code(text))


def rewrite_prose(text: str, rewrite: Callable[[str], str]) -> str:
    return "".join(piece if is_code else rewrite(piece) for piece, is_code in split_code(text))


def destinations(text: str) -> list[str | None]:
    """Where each link leads, with None for each image or piece of HTML."""
    found: list[str | None] = []
    for block in _reader.parse(text):
        for token in (block, *(block.children or ())):
            if token.type == "link_open":
                found.append(str(token.attrs["href"]))
            elif token.type in ("image", "html_block", "html_inline"):
                found.append(None)
    return found


def escape(text: str) -> str:
    return re.sub(r"([\\`*\[\]<]|(?<!\w)_|_(?!\w))", r"\\\1", text)


@functools.lru_cache(maxsize=4096)
def destination(url: str) -> str:
    """The URL as a link's target: as the parser will report it, and unable to end the link early."""
    return quote(_reader.normalizeLink(url), safe="%/:?#@!$&'*+,;=[]")


def link(label: str, url: str) -> str:
    return f"[{label}]({destination(url)})"


def without_citations(answer: str) -> str:
    return _CITATION_LINK.sub("", answer)


def without_links(text: str) -> str:
    """No citation marks and no addresses. Other links leave their words, and code stays as it is."""
    if "](" not in text:
        return text
    return rewrite_prose(text, lambda prose: _LINK.sub(r"\1", without_citations(prose)))


def _with_breaks(cell: list[Token]) -> Iterator[Token]:
    """Markdown has no line break for a table's cell, so `<br>` is written for one."""
    for token in cell:
        first, *rest = _BREAK.split(token.content) if token.type == "text" else [token.content]
        yield token.copy(content=first)
        for line in rest:
            yield from (Token("hardbreak", "br", 0), token.copy(content=line))


def to_html(answer: str, titles: Mapping[str, str]) -> str:
    """The answer for the widget. `titles` gives, by URL, the pages whose titles the links should carry."""
    tokens = _renderer.parse(answer)
    for opening, cell in itertools.pairwise(tokens):
        if opening.type in ("th_open", "td_open"):
            cell.children = list(_with_breaks(cell.children or []))
    titles = {destination(url): title for url, title in titles.items()}
    for token in (child for block in tokens for child in block.children or ()):
        if token.type == "link_open" and (title := titles.get(urldefrag(str(token.attrs["href"])).url)):
            token.attrs["title"] = title
    return str(_renderer.renderer.render(tokens, _renderer.options, {}))
