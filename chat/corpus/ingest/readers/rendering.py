"""Rewrites an HTML tree so that its text alone says what a browser shows."""

import functools
import re
from collections.abc import Callable
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from chat.corpus.ingest.readers import footnotes, formulas, notation, panels

GAP = "\x1f"
"""Stands where a browser leaves room. It becomes a space unless punctuation or a space is there."""
NOTE = "data-askai-note"
"""The attribute that gives a footnote its mark."""

_TOOLS = """
    nav, script, style, template, noscript, rp, [role=tooltip], [role=menu], .MathJax_Preview,
    .headerlink, .hash-link, .header-anchor, .viewcode-link,
    .linenos, .lineno, .lnt, .ln, .gutter, .rouge-gutter, pre .boring
"""
_FORMULAS = """
    .katex, mjx-container, math:not(.katex *, mjx-container *), script[type^='math/tex'],
    :is(.arithmatex, span.math, div.math):not(:has(*))
"""
_NOTE_LINKS = """:is(
    sup a, a:has(sup), [role=doc-noteref], [data-footnote-ref], .footnote-ref, .footnote-reference
)[href]"""
_WAYS_BACK = """
    [role=doc-backlink], [data-footnote-backref], .footnote-backref, .footnote-back, .reversefootnote,
    .mw-cite-backlink, .footnote-definition-label, .label, .backrefs, a[href^='#fnref'], a[href^='#fr-']
"""
_FOR_SCREEN_READERS = ".sr-only, .visually-hidden, .screen-reader-text"
_PICTURES = "img, svg, [role=img], :is(i, span):empty, input:is([type=checkbox], [readonly])"
_ICON_CLASS = re.compile(r"\b(?:fa|bi|mdi|ti|ri|la|pi|bx|lucide|feather|\w*icons?)[-_]+([\w-]+)")
_RAISED = "sup, span:is(.align-super, [style*='vertical-align:super'], [style*='vertical-align: super'])"
_LOWERED = "sub, span:is(.align-sub, [style*='vertical-align:sub'], [style*='vertical-align: sub'])"
# Style sheets are not read, so these are the usual names of what they put in a box of its own.
_SET_APART = """
    button, [class*=badge i], .tag, .pill, .chip, .label, .classifier, span.block, .d-block,
    :is([class*=flex], .grid, [style*=flex]) > :is(span, a, b, strong, small, time)
"""
_STRUCK = "del, s, strike, [style*=line-through], .line-through, .text-decoration-line-through"
_BLOCKS = "p, div, li, td, th, dt, dd, pre, h1, h2, h3, h4, h5, h6"


def apply(root: LexborNode) -> None:
    panels.label_tabs(root)
    _replace(root, _FORMULAS, _formula)
    drop(root.css(f":is({_TOOLS})"))
    drop([button for button in root.css("button") if not _is_read(button)])
    for grid in reversed(root.css(":is([role=table], [role=grid]):not(table)")):
        _make_table(grid)
    for element in root.css(":is([summary], [label], [heading]):not(:empty)"):
        _label(element)
    _mark_footnotes(root)
    _reveal_cells(root)
    _replace(root, _PICTURES, _picture)
    drop(panels.hidden(root))
    drop(root.css(f":is({_FOR_SCREEN_READERS})"))
    _replace(root, _RAISED, functools.partial(_inline, notation.raised))
    _replace(root, _LOWERED, functools.partial(_inline, notation.lowered))
    _replace(root, "rt", functools.partial(_inline, "({})".format))
    _replace(root, "q", functools.partial(_inline, "“{}”".format))
    for node in root.css(f":is({_SET_APART}):not(pre *)"):
        node.insert_before(GAP)
        node.insert_after(GAP)
    for node in reversed(root.css(f":is({_STRUCK})")):
        _strike(node)


def drop(nodes: list[LexborNode]) -> None:
    for node in reversed(nodes):  # Inner ones first, while their parents still exist.
        if node.tag not in ("html", "body"):
            node.remove()


def _replace(root: LexborNode, selector: str, text_of: Callable[[LexborNode], str | None]) -> None:
    for node in reversed(root.css(f":is({selector})")):
        if node.tag != "body" and (text := text_of(node)) is not None:
            node.replace_with(text)


def _within(node: LexborNode, *tags: str, levels: int = 4) -> bool:
    """Looks only as far up as themes wrap an icon."""
    parent = node.parent
    return bool(parent and levels and (parent.tag in tags or _within(parent, *tags, levels=levels - 1)))


def _is_read(button: LexborNode) -> bool:
    in_sentence = any((n := panels.beside(button, side)) and n.is_text_node for side in ("prev", "next"))
    return (in_sentence and not _within(button, "pre")) or panels.is_question(button)


def _formula(node: LexborNode) -> str | None:
    has_only_glyphs = next(node.iter(), None) and not node.css_first("math")
    return None if has_only_glyphs else formulas.text_of(node)


def _make_table(grid: LexborNode) -> None:
    rows = []
    for row in grid.css("[role=row]:not([role=row] *)"):
        cells = row.css(":is([role$=cell], [role$=header]):not([role$=cell] *, [role$=header] *)")
        tags = ("td" if (cell.attributes["role"] or "").endswith("cell") else "th" for cell in cells)
        rows.append("".join(f"<{tag}>{cell.inner_html}" for tag, cell in zip(tags, cells, strict=True)))
    if any(rows):
        grid.inner_html = f"<table><tr>{'<tr>'.join(rows)}</table>"


def _label(element: LexborNode) -> None:
    """A web component draws its own label, from an attribute."""
    label = next(filter(None, map(element.attributes.get, ("summary", "label", "heading"))), "")
    if label and "-" in (element.tag or "") and element.first_child:
        element.first_child.insert_before(f"{GAP}{label}{GAP}")


def _mark_footnotes(root: LexborNode) -> None:
    if not (links := root.css(_NOTE_LINKS)):
        return
    by_id = {node.id: node for node in root.css("[id]")}
    numbers: dict[LexborNode, int] = {}
    for link in links:
        if (raised := link.css_first("sup")) and raised.text(strip=True) != link.text(strip=True):
            continue  # An ordinary link, with an exponent in its text.
        target = by_id.get(unquote(link.attributes["href"] or "").partition("#")[2])
        label = link.text().strip("[]() \n")
        if target and (note := _note(target)) and len(label) <= 20 and link.parent not in numbers:
            mark = footnotes.mark(numbers.setdefault(note, len(numbers) + 1))
            link.attrs[NOTE] = note.attrs[NOTE] = mark
        elif label.isdecimal() and len(label) < 5:
            link.attrs[NOTE] = footnotes.mark(int(label))
    drop(root.css(f"[{NOTE}]:not(a) :is({_WAYS_BACK})"))
    _replace(root, f"a[{NOTE}]", lambda link: link.attributes[NOTE])


def _note(target: LexborNode) -> LexborNode | None:
    """The footnote that a link leads to, unless that is a section or an anchor in some paragraph."""
    is_note = target.tag in ("li", "p", "aside", "div") and not target.css_first("h1, h2, h3, h4, h5, h6")
    return target if is_note else None


def _reveal_cells(root: LexborNode) -> None:
    """A cell with a sign for the eye and a word for screen readers needs one of them at least."""
    for word in root.css(f":is(td, th) :is({_FOR_SCREEN_READERS})"):
        word.attrs["class"] = ""
        word.insert_before(GAP)
    for sign in root.css("td [aria-hidden=true]"):
        del sign.attrs["aria-hidden"]


def _picture(node: LexborNode) -> str | None:
    given = node.attributes
    if node.tag == "input" and given.get("type") != "checkbox":
        return f"{GAP}{given.get('value') or ''}{GAP}" if given.get("type") in (None, "text", "url") else ""
    if node.tag == "input":
        return (f"[x]{GAP}" if "checked" in given else f"[ ]{GAP}") if _within(node, "li", "td") else ""
    if node.tag == "img":
        words = notation.picture(given.get("alt") or given.get("aria-label") or given.get("title") or "")
        if not words and _within(node, "td"):
            words = notation.icon((given.get("src") or "")[-60:].rpartition("/")[2])
    elif node.tag != "svg" and node.text().strip():
        return None
    else:
        words = _icon(node)
    if not words:
        return None if node.id or node.tag != "svg" else ""
    return f"{GAP}{words}{GAP}"


def _icon(node: LexborNode) -> str:
    given = node.attributes
    if not given and node.tag != "svg":
        return ""
    is_decoration = given.get("aria-hidden") == "true" or "hidden" in given
    if not is_decoration and not _within(node, "a", "pre", "button"):
        drawn = " ".join(part.text() for part in node.css("title, text, foreignObject"))
        if label := given.get("aria-label") or given.get("title") or drawn.strip():
            return label
    if not _within(node, "td", "li", "p") or _within(node, "button", "summary"):
        return ""
    symbol = node.css_first("use")
    names = [*_ICON_CLASS.findall(given.get("class") or ""), given.get("data-icon") or ""]
    names += [(value or "").rpartition("#")[2] for value in symbol.attributes.values()] if symbol else []
    return notation.icon(" ".join(names))


def _inline(write: Callable[[str], str], node: LexborNode) -> str:
    text = node.text()
    return text.replace(text.strip(), write(" ".join(text.split()))) if text.strip() else text


def _strike(node: LexborNode) -> None:
    has_blocks = any(inner.mem_id != node.mem_id for inner in node.css(_BLOCKS))
    parts = [part for part in node.traverse(include_text=True) if part.is_text_node] if has_blocks else [node]
    for part in parts:
        if words := " ".join(part.text().replace("~~", "").split()):
            text = f"{GAP}{notation.struck(words)}{GAP}"
            if part.is_text_node:
                part.replace_with(text)
            else:
                part.inner_html = ""
                part.insert_child(text)
