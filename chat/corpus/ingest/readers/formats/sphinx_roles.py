"""The roles that Sphinx and its extensions add, each as the text that it shows."""

import re
from collections.abc import Iterable
from typing import Any

from docutils import nodes, utils
from docutils.parsers.rst import roles
from docutils.parsers.rst.languages import en

from chat.corpus.ingest.readers.formats.sphinx_page import SphinxPage

_TITLED = re.compile(r"(.+?)\s*(?<!\x00)<([^<>]*)>", re.DOTALL)
_CODE = {
    *("any", "attr", "class", "command", "confval", "const", "data", "download", "envvar", "exc", "file"),
    *("func", "kbd", "keyword", "meth", "mod", "obj", "option", "program", "regexp", "samp", "type"),
}
_CAPTIONS = {"pep": "PEP %s", "rfc": "RFC %s", "cve": "CVE %s", "cwe": "CWE %s", "issue": "#%s", "pr": "#%s"}


def register(names: Iterable[str]) -> None:
    for name in {name.lower() for name in names}:
        if name not in en.roles or name in _CAPTIONS:
            roles.register_local_role(name, _role)


def _role(name: str, raw: str, text: str, line: int, inliner: Any, *_: Any, **__: Any) -> Any:
    page: SphinxPage = inliner.document.settings.page
    kind = name.lower().rpartition(":")[2]
    if kind not in ("file", "samp", "kbd", "command") and (titled := _TITLED.fullmatch(text)):
        shown = utils.unescape(titled[1])
    else:
        shown = _untitled(page, kind, utils.unescape(text))
    return [nodes.literal(raw, shown) if kind in _CODE else nodes.Text(shown)], []


def _untitled(page: SphinxPage, kind: str, target: str) -> str:
    if kind in ("ref", "numref", "doc"):
        return page.title_of(target, is_page=kind == "doc")
    if caption := page.project.captions.get(kind) or _CAPTIONS.get(kind):
        return caption.replace("%s", target.partition("#")[0] or target)
    if kind in ("guilabel", "menuselection"):
        return re.sub(r"&(?=\w)", "", target).replace("-->", "→")
    if kind in ("file", "samp", "kbd", "command") or kind not in _CODE:
        return target
    shown = target.rpartition(".")[2].lstrip("~") if target.startswith("~") else target.lstrip("!.")
    return f"{shown.removesuffix('()')}()" if kind in ("func", "meth") else shown
