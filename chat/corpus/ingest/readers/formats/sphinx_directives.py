"""Stand-ins for the directives of Sphinx and its extensions, which keep what the built page shows."""

import ast
import html
import re
from collections.abc import Iterable

from docutils import nodes
from docutils.parsers.rst import Directive, directives
from docutils.parsers.rst.languages import en

from chat.corpus.ingest.readers.formats.sphinx_includes import Include, Lenient, Table

_BUILD_IT = "index the built site to have it"


class Box(Lenient):
    """Any directive that is not known: its argument is taken for a title, such as a tab's or a card's."""

    def run(self) -> list[nodes.Node]:
        if not self.content:
            self.page.unread.append(f"what an extension generates is not in the source: {_BUILD_IT}")
            return []
        if self.content[0].startswith(("$ ", ">>> ")):
            return self.code("\n".join(self.content), "")
        is_title = re.search(r"[^\W\d]", self.argument)  # A grid's argument is its number of columns.
        return [*self.paragraph(self.argument if is_title else ""), *self.body()]

    def body(self) -> list[nodes.Node]:
        holder = nodes.container()
        self.state.nested_parse(self.content, self.content_offset, holder, match_titles=self.name == "only")
        return [holder]


class Layout(Box):
    def run(self) -> list[nodes.Node]:
        return self.body()


class Silent(Lenient):
    def run(self) -> list[nodes.Node]:
        return []


class Generated(Box):
    def run(self) -> list[nodes.Node]:
        self.page.unread.append(f"what autodoc takes from docstrings is not in the source: {_BUILD_IT}")
        return [] if self.name == "autosummary" else self.body()


class Conditional(Box):
    def run(self) -> list[nodes.Node]:
        if self.name == "ifconfig":
            self.page.unread.append(f"only a build can tell whether `ifconfig` shows its text: {_BUILD_IT}")
            return []
        try:
            return self.body() if _holds(ast.parse(self.argument, mode="eval").body) else []
        except SyntaxError:
            raise self.error(f"{self.argument!r} is not a condition") from None


def _holds(condition: ast.expr) -> bool:
    """For a build of HTML with no tags of its own."""
    if isinstance(condition, ast.BoolOp):
        return (all if isinstance(condition.op, ast.And) else any)(map(_holds, condition.values))
    if isinstance(condition, ast.UnaryOp):
        return not _holds(condition.operand)
    return isinstance(condition, ast.Name) and condition.id in ("html", "format_html", "builder_html")


class Note(Box):
    LEADS = {"versionadded": "Added in version", "versionchanged": "Changed in version"}
    LEADS |= {"deprecated": "Deprecated since version", "versionremoved": "Removed in version"}

    def run(self) -> list[nodes.Node]:
        lead, said = "See also:" * (self.name == "seealso"), self.argument
        if words := self.LEADS.get(self.name.replace("-", "")):
            version, said = [*said.split(maxsplit=1), "", ""][:2]
            lead = f"{words} {version}{':' if said or self.content else '.'}"
        return [*self.paragraph(f"{lead} {said}".strip()), *self.body()]


class Code(Lenient):
    def run(self) -> list[nodes.Node]:
        if "hide" in self.options:
            return []
        language, _, rest = self.argument.partition("\n")  # Authors often leave out the blank line.
        return self.code("\n".join([rest, *self.content]).strip("\n"), language.partition(" ")[0])


class Formula(Lenient):
    def run(self) -> list[nodes.Node]:
        tex = "\n".join([self.argument, *self.content]).strip()
        return [nodes.math_block(tex, tex)]


class Module(Box):
    def run(self) -> list[nodes.Node]:
        self.page.module = "" if self.argument == "None" else self.argument
        return self.body()


class Entry(Box):
    """A function, option or setting, in the HTML that Sphinx gives it."""

    PYTHON = ("function", "class", "exception", "method", "attribute", "property", "data", "decorator")
    PYTHON_TOO = ("classmethod", "staticmethod", "type")

    def run(self) -> list[nodes.Node]:
        kind = self.name.removeprefix("py:").removeprefix("std:")
        name = self.argument.partition("\n")[0]
        anchor = f"{kind}-{name}" if kind in ("envvar", "confval") else ""
        if kind in self.PYTHON + self.PYTHON_TOO:
            name, owner = re.split(r"[(\[ ]", name)[0], "".join(self.page.classes[-1:])
            name = name if name.startswith(f"{owner}.") else f"{owner}.{name}".lstrip(".")
            anchor = f"{self.options.get('module', self.page.module)}.{name}".lstrip(".")
        has_id = re.fullmatch(r"[A-Za-z_][\w.-]*", anchor) and not {"noindex", "no-index"} & {*self.options}
        facts = [f"{key}: {self.options[key]}" for key in ("type", "value", "default") if key in self.options]
        signature = html.escape(", ".join(self.argument.splitlines()))
        before, found, after = signature.partition(name.rpartition(".")[2]) if has_id else (signature, "", "")
        named = f'{before}<span class="descname">{found}</span>{after}' if found else signature
        opening = f'<dl><dt id="{anchor if has_id else ""}"><code>{named}</code></dt><dd>'
        self.page.classes.append(name if kind in ("class", "exception") else "")
        body = [*self.paragraph("; ".join(facts)), *self.body()]
        self.page.classes.pop()
        return [nodes.raw("", opening, format="html"), *body, nodes.raw("", "</dd></dl>", format="html")]


_NAMES: dict[type[Directive], str] = {
    Include: "include mdinclude literalinclude",
    Table: "csv-table",
    Layout: "rst-class cssclass glossary hlist tab-set tabs grid div card-carousel",
    Silent: """toctree index highlight tabularcolumns testsetup testcleanup todo todolist program
        default-domain sectionauthor moduleauthor codeauthor graphviz digraph""",
    Conditional: "only ifconfig",
    Note: f"seealso centered version-added version-changed version-removed {' '.join(Note.LEADS)}",
    Code: "code code-block sourcecode code-cell code-tab doctest testcode testoutput ipython prompt mermaid",
    Formula: "math",
    Module: "module currentmodule py:module py:currentmodule",
    Entry: f"envvar confval option cmdoption describe object {' '.join(Entry.PYTHON + Entry.PYTHON_TOO)}",
}
_KNOWN = {name: stand_in for stand_in, names in _NAMES.items() for name in names.split()}


def register(names: Iterable[str]) -> None:
    for name in {name.lower() for name in names}:
        if name in _KNOWN or name not in en.directives:
            other = Generated if name.startswith("auto") else Entry if ":" in name else Box
            directives.register_directive(name, _KNOWN.get(name, other))
