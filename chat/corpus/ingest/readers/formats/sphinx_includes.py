"""The directives that bring in another file, or the part of it that their options choose."""

import ast
import html
import re
import textwrap
from collections.abc import Mapping
from typing import Any

from docutils import nodes, statemachine, utils
from docutils.parsers.rst import Directive, directives
from docutils.parsers.rst.directives.tables import CSVTable
from myst_parser.mocking import MockState
from myst_parser.parsers.docutils_ import Parser as MystParser

from chat.corpus.ingest.readers.formats.sphinx_page import SphinxPage


class _AnyOption(dict[str, Any]):
    def __bool__(self) -> bool:
        return True

    def __missing__(self, name: str) -> Any:
        return directives.unchanged


class Lenient(Directive):
    """Takes any argument, options and content."""

    optional_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec = _AnyOption()

    @property
    def page(self) -> SphinxPage:
        page: SphinxPage = self.state.document.settings.page
        return page

    @property
    def argument(self) -> str:
        return "".join(self.arguments).strip()

    def paragraph(self, text: str) -> list[nodes.Node]:
        return [nodes.paragraph(text, "", *self.state.inline_text(text, self.lineno)[0])] if text else []

    def code(self, text: str, language: str) -> list[nodes.Node]:
        block = nodes.raw("", _as_html(text, language), format="html")
        return [*self.paragraph(self.options.get("caption") or ""), block]


def _as_html(code: str, language: str) -> str:
    return f'<pre data-lang="{html.escape(language)}">\n{html.escape(code)}</pre>'


class Include(Lenient):
    def run(self) -> list[nodes.Node]:
        if self.argument.startswith("<"):  # One of docutils' own tables of characters.
            return []
        try:
            text = _chosen(self.page.include(self.argument), self.options, by_line=self.name != "include")
        except (LookupError, SyntaxError, ValueError) as error:
            self.page.unread.append(f"cannot include part of {self.argument}: {error}")
            return []
        if self.name == "literalinclude" or {"literal", "code"} & self.options.keys():
            language = self.options.get("language") or self.options.get("code") or ""
            return self.code(textwrap.dedent(text), language)
        if isinstance(self.state, MockState):  # Its own `nested_parse` would close the sections that open.
            offset = int(self.options.get("heading-offset") or 0)
            self.state._renderer.nested_render_text(text, self.lineno, heading_offset=offset)
        elif self.name == "mdinclude" or re.search(
            "myst|markdown|commonmark", self.options.get("parser", "")
        ):
            return self._markdown(text)
        else:
            lines = statemachine.string2lines(text, convert_whitespace=True)
            self.state_machine.insert_input([*lines, ""], self.argument)
        return []

    def _markdown(self, text: str) -> list[nodes.Node]:
        inner = utils.new_document(self.argument, self.state.document.settings)
        inner.ids = self.state.document.ids
        MystParser().parse(text, inner)
        return list(inner.children)


class Table(CSVTable):
    def run(self) -> Any:
        if name := self.options.pop("file", ""):
            text = self.state.document.settings.page.include(name)
            self.content = statemachine.StringList(text.splitlines(), name)
        return super().run() if self.content or not name else []


def _chosen(text: str, options: Mapping[str, str], *, by_line: bool) -> str:
    """`include` cuts at its marks, and `literalinclude` at the lines that hold them."""
    if not text:
        return ""
    text = _definition(text, options["pyobject"]) if options.get("pyobject") else text
    first, last = (int(options[name]) if options.get(name) else None for name in ("start-line", "end-line"))
    text = "".join(text.splitlines(keepends=True)[first:last])
    for name in ("start-after", "start-at", "end-before", "end-at"):
        if mark := options.get(name):
            pattern = rf"(?m)^.*?{re.escape(mark)}.*\n?" if by_line else re.escape(mark)
            if not (found := re.search(pattern, text)):
                raise LookupError(f"it has no {mark!r}")
            cut = found.end() if name in ("start-after", "end-at") else found.start()
            text = text[cut:] if name.startswith("start") else text[:cut]
    if wanted := options.get("lines"):
        lines, spans = text.splitlines(), (span.strip().partition("-") for span in wanted.split(","))
        cuts = (
            slice(int(start or 1) - 1, int(end or len(lines) if dash else start))
            for start, dash, end in spans
        )
        text = "\n".join(line for cut in cuts for line in lines[cut])
    return text


def _definition(source: str, name: str) -> str:
    node: Any = ast.parse(source)
    for step in name.split("."):
        if (node := next((inner for inner in node.body if getattr(inner, "name", "") == step), None)) is None:
            raise LookupError(f"it does not define {name}")
    start = min(each.lineno for each in (node, *node.decorator_list))
    return "\n".join(source.split("\n")[start - 1 : node.end_lineno])
