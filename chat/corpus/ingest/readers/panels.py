"""Tabs and accordions: what a page hides until a click, as against what it hides for good."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from chat.corpus.ingest.readers import notation

_STRIPS = "[role=tablist], .nav-tabs, .tabbed-labels, .vp-code-group > .tabs"
_PANELS = "[role=tabpanel], .tab-pane, .tabbed-block, .vp-code-group > .blocks > div"
_CONTROLS = ":is([aria-expanded], [aria-controls], [data-toggle], [data-bs-toggle]):not([aria-haspopup])"
_HIDDEN = "[hidden], [aria-hidden=true], [style*='display:none' i], [style*='display: none' i]"
_FOLDING_CLASS = re.compile(r"accordion|collaps|faq|answer|spoiler|\btabs?(?:\b|_|content)", re.I)
_TARGETS = ("aria-controls", "data-bs-target", "data-target", "href")


def label_tabs(root: LexborNode) -> None:
    """Move each tab's label from the strip above the panels to the top of its own."""
    sets: list[tuple[LexborNode, list[LexborNode]]] = []
    by_parent: dict[LexborNode | None, list[LexborNode]] = {}
    for node in root.css(f":is({_STRIPS}, {_PANELS})"):
        if "tabpanel" not in (node.attributes.get("role") or "") and _is_strip(node):
            sets.append((node, []))
            continue
        if sets and not sets[-1][1]:  # The first panel after a strip, whose siblings are the others.
            by_parent[node.parent] = sets[-1][1]
        by_parent.get(node.parent, []).append(node)
    for strip, panels in reversed(sets):
        pairs = _pairs(strip.css("[role=tab]") or strip.css("label, a, button"), panels)
        for tab, panel in pairs:
            label = LexborHTMLParser("<p>").css("p")[0]
            label.insert_child(tab.text().strip() or tab.attributes.get("aria-label") or "")
            (panel.first_child or panel).insert_before(label)
        if pairs and not strip.css_first(_PANELS):
            strip.remove()


def _is_strip(node: LexborNode) -> bool:
    classes = (node.attributes.get("class") or "").split()
    return node.attributes.get("role") == "tablist" or bool(
        {"nav-tabs", "tabbed-labels", "tabs"} & {*classes}
    )


def _pairs(tabs: list[LexborNode], panels: list[LexborNode]) -> list[tuple[LexborNode, LexborNode]]:
    by_target = {target: tab for tab in tabs for target in _targets(tab)}
    if panels and all(panel.id in by_target for panel in panels):
        return [(by_target[panel.id or ""], panel) for panel in panels]
    if len(tabs) != len(panels):  # Scripts will make the other panels.
        tabs = [tab for tab in tabs if tab.attributes.get("aria-selected") == "true"]
    return list(zip(tabs, panels, strict=True)) if len(tabs) == len(panels) else []


def _targets(control: LexborNode) -> list[str]:
    given = control.attributes
    return [target.removeprefix("#") for name in _TARGETS for target in (given.get(name) or "").split()]


def hidden(root: LexborNode) -> list[LexborNode]:
    """The elements that are decoration, or that no click reveals."""
    controlled = {target for control in root.css(_CONTROLS) for target in _targets(control)}
    return [node for node in root.css(f":is({_HIDDEN})") if not (node.id in controlled or _unfolds(node))]


def _unfolds(node: LexborNode) -> bool:
    given = node.attributes
    if given.get("role") in ("tabpanel", "region") or given.get("hidden") == "until-found":
        return True
    if "hidden" not in given and "style" not in given and _is_for_the_eye(node):
        return True
    if node.tag not in ("div", "section", "p", "dd", "ul", "ol", "tr", "main", "article"):
        return False
    if "style" in given and node.css_first("main, h1"):  # The whole page, until its scripts have loaded.
        return True
    classes = f"{given.get('class')} {node.parent and node.parent.attributes.get('class')}"
    before = beside(node, "prev")
    opener = before and before.tag in ("button", "dt", "h2", "h3", "h4", "h5") and before.css_first("button")
    return bool(_FOLDING_CLASS.search(classes) or opener)


def _is_for_the_eye(node: LexborNode) -> bool:
    """Hidden from screen readers only: a tick or a cross, or a title that they are told another way."""
    is_title = node.tag == "p" and node.parent and "aria-label" in node.parent.attributes
    return bool(is_title) or node.text().strip().rstrip("\ufe0f") in set(notation.TICKS)


def is_question(button: LexborNode) -> bool:
    """Whether a button is the heading of what it unfolds, and not a tool such as "Copy"."""
    given, parent = button.attributes, button.parent
    if "aria-haspopup" in given:
        return False
    after = beside(button, "next")
    return bool(
        {"aria-expanded", "aria-controls", "data-toggle", "data-bs-toggle"} & given.keys()
        or _FOLDING_CLASS.search(given.get("class") or "")
        or (after and {"hidden", "style"} & after.attributes.keys() and after.tag in ("div", "p", "section"))
        or (parent and re.fullmatch(r"h\d|dt|summary", parent.tag or "") and not beside(button, "prev"))
    )


def beside(node: LexborNode, side: str) -> LexborNode | None:
    """The sibling on the `prev` or `next` side, past any white space and comments."""
    other: LexborNode | None = getattr(node, side)
    while other and (other.is_comment_node or (other.is_text_node and not other.text().strip())):
        other = getattr(other, side)
    return other
