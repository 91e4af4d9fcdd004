"""Puts the files that a Markdown page includes in the places that it includes them."""

import functools
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from chat.corpus.ingest.readers import components, dialects, excerpts
from chat.corpus.ingest.readers.blocks import Code
from chat.corpus.ingest.readers.generators.site import Site
from chat.corpus.ingest.readers.included import IncludedFiles

MAX_DEPTH = 10
"""Of files that include files. mdBook stops here too."""
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]++:.*?\n)?---\n", re.DOTALL)
_IMPORT = re.compile(r"""^import (\w+) from ["'](!*raw-loader!)?([^"'\n?]+)(\?raw)?["']""", re.MULTILINE)


@dataclass(frozen=True)
class _Page:
    site: Site
    included: IncludedFiles
    trail: tuple[Path, ...]
    """The page, and each included file down to the one that is being read."""

    def expand(self, text: str) -> str:
        for syntax in _SYNTAXES:
            if self.site.name in (*syntax.generators, Site.name) and any(
                sign in text for sign in syntax.signs
            ):
                text = self._apply(syntax, text)
        return text

    def _apply(self, syntax: "_Syntax", text: str) -> str:
        def put(match: re.Match[str]) -> str:
            if match["directive"] is None or (content := syntax.read(self, match)) is None:
                return match[0]
            margin = text[max(0, match.start() - 40) : match.start()].rpartition("\n")[2]
            return content.strip("\n").replace("\n", "\n" + ("" if margin.strip(" \t>") else margin))

        skipped = dialects.RAW_BLOCK if syntax.in_code else dialects.CODE
        return re.sub(f"{skipped} | (?P<directive>{syntax.pattern})", put, text, flags=dialects.FLAGS)

    @property
    def beside(self) -> list[Path]:
        return [self.trail[-1].parent]

    @property
    def above(self) -> list[Path]:
        """Where a name may start from when that is a tool's setting, or the folder that it is run in."""
        parents = [folder for folder in self.trail[-1].parents if folder.is_relative_to(self.included.source)]
        return [*self.site.include_folders(), *parents]

    def text(self, name: str, folders: Sequence[Path], cut: Callable[[str], str] = str) -> str | None:
        """With what it includes in turn."""
        if not (found := self.included.read(name, *folders)):
            return None
        path, text = found
        if path in self.trail or len(self.trail) > MAX_DEPTH:
            self.included.refused[name] = "it includes itself, or is included too deeply"
            return None
        if not (text := cut(text)).strip():
            self.included.refused[name] = "the part that is asked for is empty or missing"
        is_markdown = path.suffix in (".md", ".mdx", ".markdown")
        return replace(self, trail=(*self.trail, path)).expand(
            _FRONT_MATTER.sub("", text) if is_markdown else text
        )

    def code(
        self, name: str, folders: Sequence[Path], cut: Callable[[str], str] = str, title: str = ""
    ) -> str | None:
        if not (found := self.included.read(name, *folders)):
            return None
        code = Code(textwrap.dedent(cut(found[1])).strip("\n"), PurePosixPath(name).suffix[1:])
        return f"{title}\n\n{code.fenced()}"

    def locate(self, name: str) -> tuple[str, list[Path]]:
        """Bundlers have signs for the site's root."""
        rooted = re.sub(r"\A(?:@site/|@/?|~/|/)", "", name)
        return (name, self.beside) if rooted == name else (rooted, [*self.above, self.site.root / "src"])


def _fastapi(page: _Page, match: re.Match[str]) -> str | None:
    options = dict(re.findall(r"(\w+)\[([^\]]+)\]", match["options"]))
    ranges = options.get("ln", "").replace("0:0", "")
    title = options.get("title", "").strip('"')
    return page.code(match["name"], page.above, lambda text: excerpts.lines(text, ranges), title)


def _markdown_include(page: _Page, match: re.Match[str]) -> str | None:
    ranges = (match["ranges"] or match["lines"] or "").strip().replace("-", ":").replace(" ", ",")
    return page.text(match["name"].strip(), page.above, lambda text: excerpts.lines(text, ranges))


def _pymdownx(page: _Page, match: re.Match[str]) -> str | None:
    def each() -> Iterator[str | None]:
        for line in [match["name"]] if match["name"] else match["names"].split("\n"):
            name, _, part = line.strip().partition(":")
            if name and not name.startswith(";"):
                ranges = re.sub(r"\A(\d+)\Z", r"\1:", part)  # A number alone is where to start.
                yield page.text(name, page.above, functools.partial(excerpts.part, wanted=ranges))

    return "\n\n".join(filter(None, each())) or None


def _mdbook(page: _Page, match: re.Match[str]) -> str | None:
    if match["escape"]:
        return match[0][1:]
    read = page.code if match["kind"] == "playground" else page.text
    return read(match["name"], page.beside, lambda text: excerpts.part(text, match["part"] or ""))


def _vitepress_code(page: _Page, match: re.Match[str]) -> str | None:
    name, folders = page.locate(match["name"].strip())
    return page.code(
        name, folders, lambda text: excerpts.part(text, match["part"] or ""), match["title"] or ""
    )


def _vitepress_text(page: _Page, match: re.Match[str]) -> str | None:
    def cut(text: str) -> str:
        return excerpts.lines(
            excerpts.part(text, match["part"] or ""), (match["lines"] or "").replace(",", ":")
        )

    return page.text(*page.locate(match["name"].strip()), cut)


def _jekyll(page: _Page, match: re.Match[str]) -> str | None:
    folders = page.beside if match["relative"] else [folder / "_includes" for folder in page.above]
    text = page.text(match["name"], folders)
    if text and not match["relative"] and re.search(r"\{%-?\s*(?:if|unless|for|case|assign|capture)\b", text):
        page.included.refused[match["name"]] = "it is a template with logic of its own"
        return None
    return text and _filled(text, r"\{\{-?\s*include\.(\w+)[^{}]*\}\}", match["given"])


def _hugo(page: _Page, match: re.Match[str]) -> str | None:
    named, unnamed = components.arguments(match["given"])
    if name := named.get("file") or named.get("path") or "".join(unnamed[:1]):
        read = page.code if named.get("code") == "true" or "code" in match["kind"] else page.text
        return read(name.lstrip("/"), [*page.beside, *page.above])
    return None


def _hugo_shortcode(page: _Page, match: re.Match[str]) -> str | None:
    """One whose template is only text."""
    layouts = page.site.root / "layouts"
    paths = (
        layouts / f / f"{match['name']}.{end}"
        for f in ("_shortcodes", "shortcodes")
        for end in ("md", "html")
    )
    path = next(filter(Path.is_file, paths), None)
    text = path and page.text(path.name, [path.parent])
    return None if not text or re.search(r"\{\{(?![<%])", text) else text


def _mdx(page: _Page, match: re.Match[str]) -> str | None:
    """An imported page used as a component, or a file that is imported as a string and shown as code."""
    shown = match["name"] or match["attribute"] or match["child"]
    for name, loader, path, raw in _imports(match.string):
        if name == shown and (loader or raw):
            return page.code(*page.locate(path))
        if name == shown and path.endswith((".md", ".mdx")):
            text = page.text(*page.locate(path))
            return text and _filled(text, r"\{props\.(\w+)\}", match["given"] or "") + "\n "
    return None


@functools.lru_cache(maxsize=MAX_DEPTH)
def _imports(text: str) -> list[tuple[str, str, str, str]]:
    return _IMPORT.findall(text)[:200]


def _filled(template: str, placeholder: str, given: str) -> str:
    named, _ = components.arguments(given)
    return re.sub(placeholder, lambda slot: named.get(slot[1].lower(), "")[:2000], template)


@dataclass(frozen=True, slots=True)
class _Syntax:
    generators: tuple[str, ...]
    """Those that have it. A folder with no known generator may use any syntax."""
    signs: tuple[str, ...]
    """A page with none of these is spared the pattern."""
    pattern: str
    read: Callable[[_Page, re.Match[str]], str | None]
    in_code: bool = True


_SYNTAXES = (
    _Syntax(
        ("MkDocs",),
        ("{* ",),
        r"\{\*[ ]++(?P<name>\S++)(?P<options>[^\n*]*+)\*\}[ ]*+$",
        _fastapi,
        in_code=False,
    ),
    _Syntax(
        ("MkDocs",),
        ("{!",),
        r"""(?<!\\)\{![>+-]?(?P<name>[^\n{}!\[|]++)(?:\[ln:(?P<ranges>[\d,-]*+)\])?[ ]*!
            (?:lines=(?P<lines>[\d -]++))?\}""",
        _markdown_include,
    ),
    _Syntax(
        ("MkDocs",),
        ("-8<-",),
        r"""(?<![^\s])-++8<-++(?:[ ]++["'](?P<name>[^\n"']++)["']
            | [ ]*+\n(?P<names>(?:[^\n<]*+\n)*+)[ \t]*+-++8<-++)[ ]*+$""",
        _pymdownx,
    ),
    _Syntax(
        ("mdBook",),
        ("{{",),
        r"""(?P<escape>\\)?\{\{[ ]*+\#(?P<kind>include|rustdoc_include|playground)[ ]++
            (?P<name>[^\s:{}]++)(?::(?P<part>[\w:-]*+))?[^\n{}]*+\}\}""",
        _mdbook,
    ),
    _Syntax(
        ("VitePress",),
        ("<<< ",),
        r"""(?:^|(?<=^[ ]{2})|(?<=^[ ]{3}))<<<[ ]++(?P<name>[^\n\#{\[]++)(?:\#(?P<part>[\w.-]++))?
            [^\n\[]*+(?:\[(?P<title>[^\n]*)\])?""",
        _vitepress_code,
        in_code=False,
    ),
    _Syntax(
        ("VitePress",),
        ("@include:",),
        r"""<!--[ ]*+@include:(?P<name>[^\n\#{<>]+?)(?:\#(?P<part>[^\s{>]+?))?
            (?:\{(?P<lines>\d*,\d*)\})?[ ]?-->""",
        _vitepress_text,
    ),
    _Syntax(
        ("Jekyll",),
        (" include",),
        r"""\{%-?\s*+include(?:_cached|(?P<relative>_relative))?\s++
            (?P<name>[\w./-]++)(?P<given>[^{}]*?)-?%\}""",
        _jekyll,
    ),
    _Syntax(
        ("Hugo",),
        ("{{",),
        r"""\{\{[<%]\s*+(?P<kind>include|read[Ff]ile|(?:include|read)[_-]?code)
            \s(?P<given>[^{}]*?)[>%]\}\}""",
        _hugo,
    ),
    _Syntax(("Hugo",), ("{{",), r"\{\{[<%]\s*+(?P<name>\w[\w/-]{0,99}+)\s*+[>%]\}\}", _hugo_shortcode),
    _Syntax(
        ("Docusaurus", "Astro"),
        (".md'", '.md"', ".mdx", "?raw", "raw-loader"),
        rf"""<Code\b[^<>]*?code=\{{(?P<attribute>\w++)\}}[^<>]*+>
            | <CodeBlock\b[^<>]*+>\s*+\{{(?P<child>\w++)\}}\s*+</CodeBlock>
            | <(?P<name>[A-Z]\w*+)(?P<given>{components.ATTRIBUTES})(?<=/)>""",
        _mdx,
        in_code=False,
    ),
)


def expand(text: str, path: Path, site: Site, included: IncludedFiles) -> str:
    """What cannot be included is left as it is written, and noted in `included`."""
    return _Page(site, included, (path,)).expand(text)
