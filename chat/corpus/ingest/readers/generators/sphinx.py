"""Sphinx: an HTML file for each source file. Its `conf.py` is parsed for plain values, and never run."""

import ast
import contextlib
import fnmatch
import functools
import hashlib
import re
import unicodedata
import warnings
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from chat.corpus.errors import SourceError
from chat.corpus.ingest.readers import files
from chat.corpus.ingest.readers.anchors import AnchorRule
from chat.corpus.ingest.readers.entries import PAGE_FAULTS, Options, WithheldError
from chat.corpus.ingest.readers.formats.parts import Project
from chat.corpus.ingest.readers.front_matter import Fields
from chat.corpus.ingest.readers.generators.site import File, Route, Site
from chat.corpus.ingest.readers.masthead import Masthead

_OWN_SETTINGS = re.compile(r"(?m)^(?:project|extensions|html_theme|master_doc|root_doc)\b")
_MARKDOWN_PARSERS = {"myst_parser", "myst_nb", "recommonmark", "m2r2"}
_TITLE = r"(?:#+ +(.+)|(?:[^\w\s]{2,}\n *)?(\S.*)\n[^\w\s]{2,} *$)"
_LABELLED = re.compile(rf"^(?:\.\. _([^:\n]+):|\(([^)\n]+)\)=) *$(?=(?:\n+\.\. .*)*\s+{_TITLE})", re.M)
_DOWNLOAD = re.compile(r"[:{]download[:}]`(?:[^`<]*<)?([^`>]+)>?`|\]\(([^)#:\s]+)\)")


def _docutils_slug(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode()
    return re.sub(r"\A[-0-9]+|-+\Z", "", re.sub(r"[^a-z0-9]+", "-", plain))


class Sphinx(Site):
    name = "Sphinx"
    markers = ("conf.py",)
    builds = ("_build/html", "_build/dirhtml", "build/html", "../build/html", "_build")

    @classmethod
    def is_at(cls, root: Path) -> bool:
        """Other programs have a `conf.py` too."""
        if not super().is_at(root):
            return False
        return (root / "index.rst").is_file() or bool(_OWN_SETTINGS.search(Site(root).read("conf.py")))

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        source = self.read("conf.py")
        self.settings = settings = Fields(_constants(source, root))
        self.url = settings.text("html_baseurl")
        # Extensions are often added under a condition, so a mention of one counts.
        named = set(re.findall(r"""["'](\w+)["'.]""", source))
        has_markdown = bool(named & _MARKDOWN_PARSERS) or (root / "index.md").exists()
        self.rendered = (".rst", ".md") if has_markdown else (".rst",)
        self.rendered += (".ipynb",) * bool(named & {"nbsphinx", "myst_nb"})
        # Only a notebook's headings are left to this rule. docutils names the rest.
        self.anchors = AnchorRule(_notebook_slug if "nbsphinx" in named else _docutils_slug)
        self.static = {
            **dict.fromkeys(settings.texts("html_static_path"), "_static"),
            **dict.fromkeys(settings.texts("html_extra_path"), ""),
        }
        role, links = settings.text("default_role"), settings.table("extlinks")
        values = {name: settings.text(name) for name in ("project", "version", "release")}
        given = settings.table("myst_substitutions")
        values |= {name: given.text(name) for name in given.values}
        self.project = Project(
            root,
            f"{role and f'.. default-role:: {role}'}\n\n{settings.get('rst_prolog') or ''}".strip(),
            str(settings.get("rst_epilog") or ""),
            tuple(sorted(settings.texts("myst_enable_extensions"))),
            {name: value for name, value in values.items() if value},
            {name: text for name in links.values for text in links.texts(name)[1:] if "%s" in text},
            functools.cache(self._titles),
        )

    def masthead(self) -> Masthead:
        return Masthead(self.settings.text("project"), authors=self.settings.people("author"))

    def route(self, file: File) -> Route:
        self._check_not_excluded(file.path)
        ending = self.settings.text("html_file_suffix") or ".html"
        return Route(f"{file.path.with_suffix('')}{ending}", locale=self.settings.text("language"))

    def published_file(self, path: PurePosixPath) -> str:
        self._check_not_excluded(path)
        if self.root / path in self._downloads:
            folder = hashlib.md5(str(path).encode(), usedforsecurity=False).hexdigest()
            return f"_downloads/{folder}/{path.name}"
        return super().published_file(path)

    def _check_not_excluded(self, path: PurePosixPath) -> None:
        given = (*self.settings.texts("exclude_patterns"), *self.settings.texts("templates_path"), "_build")
        for pattern in given:
            for above in (path, *path.parents):
                # Only `**` crosses a slash.
                is_deep_enough = "**" in pattern or pattern.strip("/").count("/") == str(above).count("/")
                if is_deep_enough and fnmatch.fnmatchcase(str(above), pattern.strip("/")):
                    raise WithheldError("excluded in conf.py")

    def _sources(self) -> Iterator[tuple[Path, str]]:
        for _, path in files.walk(self.root, [self.root], (".rst", ".md"), Options()):
            with contextlib.suppress(*PAGE_FAULTS):  # It is reported when its own turn comes.
                yield path, files.decode(files.read_inside(self.root, path))

    @functools.cached_property
    def _downloads(self) -> set[Path]:
        linked = ((path, "".join(name)) for path, text in self._sources() for name in _DOWNLOAD.findall(text))
        return {((self.root if n[0] == "/" else at.parent) / n.lstrip("/")).resolve() for at, n in linked}

    def _titles(self) -> dict[str, str]:
        titles = {}
        for path, text in self._sources():
            if first := re.search(f"(?m)^{_TITLE}", re.sub(r"(?s)\A---\n.*?\n---\n", "", text)):
                titles[f"/{path.relative_to(self.root).with_suffix('')}"] = first[1] or first[2]
            titles |= {(a or b).lower(): c or d for a, b, c, d in _LABELLED.findall(text)}
        return {key: re.sub(r":[\w:]+:(?=`)|`", "", title).strip() for key, title in titles.items()}


def _notebook_slug(text: str) -> str:
    return text.replace(" ", "-")


def _constants(source: str, root: Path) -> dict[str, Any]:
    """What the file assigns at its top level, where that is known without running it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(source).body
    except (SyntaxError, ValueError) as error:
        raise SourceError(f"cannot read {root / 'conf.py'}: {error}") from None
    known: dict[str, Any] = {}
    for statement in statements:
        match statement:
            case ast.Assign(targets, value):
                names = (target.id for target in targets if isinstance(target, ast.Name))
                known |= dict.fromkeys(names, _value(value, known))
            case ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                known[name] = _value(value, known)
            case ast.AugAssign(ast.Name(name), _, value) | ast.Expr(
                ast.Call(ast.Attribute(ast.Name(name), "append" | "extend"), [value])
            ) if isinstance(known.get(name), list):
                known[name] = known[name] + (
                    more if isinstance(more := _value(value, known), list) else [more]
                )
    return known


def _value(node: ast.expr | None, known: dict[str, Any]) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return known.get(name)
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return [_value(item, known) for item in items]
        case ast.Dict(keys, values):
            return {str(_value(k, known)): _value(v, known) or "" for k, v in zip(keys, values, strict=True)}
        case ast.FormattedValue(inner):
            return _value(inner, known)
        case ast.JoinedStr(pieces):
            texts = [_value(piece, known) for piece in pieces]
            return None if None in texts else "".join(map(str, texts))[:100_000]
    return None
