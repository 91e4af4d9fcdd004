"""Astro: an entry keeps its whole path as its id, below the page in `src/pages` that renders its collection."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from chat.corpus.reading.anchors import AnchorRule, github_slug
from chat.corpus.reading.entries import WithheldError
from chat.corpus.reading.generators.scripts import Script
from chat.corpus.reading.generators.site import File, Route, Site

_PAGES = PurePosixPath("src/pages")
_ENTRY_ROUTE = re.compile(
    r"(?P<prefix>(?:[^\[\]/]+/|\[(?:\.\.\.)?(?:lang|locale)\]/)*)\[(?:\.\.\.)?(?:slug|id|post)\](?:/index)?"
)
_LANGUAGE = re.compile(r"\[.*?\]")


class Astro(Site):
    name = "Astro"
    markers = tuple(f"astro.config.{suffix}" for suffix in ("mjs", "ts", "js", "mts"))
    anchors = AnchorRule(explicit=False, typographic=True)

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.script = Script(self.read(*self.markers))
        self.url, self.base = self.script.value("site"), self.script.value("base")
        collections = dict(self._collections())
        routes = {folder: list(self._prefixes(name)) for folder, name in collections.items()}
        self.routes = {folder: prefixes for folder, prefixes in routes.items() if prefixes}
        """For each collection's folder, the paths that its entries are published below, shortest first."""
        self.routes = self.routes or {folder: [name] for folder, name in collections.items()}

    def _collections(self) -> Iterator[tuple[PurePosixPath, str]]:
        yield from ((PurePosixPath("src/content", p.name), p.name) for p in self.root.glob("src/content/*/"))
        config = Script(
            self.read(*(f"src/content{joint}config.{s}" for joint in "./" for s in ("ts", "js", "mjs")))
        )
        for lead, options in config.objects(r"(\w+)\s*[=:]\s*defineCollection"):
            if base := options.value("base"):
                yield PurePosixPath(base), lead[1].removesuffix("Collection")

    def _prefixes(self, collection: str) -> list[str]:
        if collection == "docs" and "starlight" in self.script.text:
            return [""]
        named, using = [], []
        for page in (self.root / _PAGES).rglob("*.astro"):
            if route := _ENTRY_ROUTE.fullmatch(
                page.relative_to(self.root / _PAGES).with_suffix("").as_posix()
            ):
                source = page.read_text(errors="replace")
                if (
                    re.search(rf"""getCollection\(\s*["']{re.escape(collection)}["']""", source)
                    and "ender" in source
                ):
                    using.append(route["prefix"])
                elif collection in route["prefix"].split("/")[-2:]:
                    named.append(route["prefix"])
        return sorted(using + named, key=len)

    def content(self) -> list[Path]:
        return [self.root / folder for folder in (*self.routes, _PAGES)]

    def folder_path(self, folder: PurePosixPath) -> str:
        if folder.is_relative_to(_PAGES):
            return str(folder.relative_to(_PAGES))
        top = self._collection_of(folder)
        return f"{self.routes[top][0].partition('[')[0]}/{_entry_id(folder.relative_to(top))}" if top else ""

    def route(self, file: File) -> Route:
        top = self._collection_of(file.path) or _PAGES
        inner = file.path.relative_to(top).with_suffix("")
        if any(part.startswith("_") for part in inner.parts):
            raise WithheldError("its name starts with _")
        if top == _PAGES:
            path = str(inner.parent if inner.name == "index" else inner)
        else:
            path = self._entry_path(self.routes[top], file.fields.text("slug") or _entry_id(inner), file)
        first = path.strip("/").partition("/")[0]
        is_locale = re.search(
            rf"""(?:\blang:\s*|\blocales:\s*\[[^\]]*)["']{re.escape(first)}["']""", self.script.text, re.I
        )
        locale = first if is_locale else ""
        if path.strip("./") and self.script.table("build").value("format") == "file":
            return Route(f"{path}.html", locale=locale)
        return Route(path if self.script.value("trailingSlash") == "never" else f"{path}/", locale=locale)

    def _entry_path(self, prefixes: list[str], entry: str, file: File) -> str:
        language = file.fields.text("lang", "language", "locale").lower()
        prefix = next((p for p in prefixes if language and p.lower().startswith(f"{language}/")), prefixes[0])
        if _LANGUAGE.search(prefix):  # The entry's first folder fills in the route's language.
            language, _, entry = entry.partition("/") if "/" in entry else (language, "", entry)
            prefix = _LANGUAGE.sub(language, prefix)
        return f"{prefix}/{'' if entry == 'index' else entry}"

    def _collection_of(self, path: PurePosixPath) -> PurePosixPath | None:
        return next((folder for folder in (path, *path.parents) if folder in self.routes), None)


def _entry_id(path: PurePosixPath) -> str:
    return "/".join(map(github_slug, path.parts)).removesuffix("/index")
