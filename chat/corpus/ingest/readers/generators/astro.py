"""Astro: an entry's id is its whole path, below the page in `src/pages` that renders its collection."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from chat.corpus.ingest.readers.anchors import AnchorRule, github_slug
from chat.corpus.ingest.readers.entries import WithheldError
from chat.corpus.ingest.readers.generators import astro_masthead
from chat.corpus.ingest.readers.generators.javascript import Script
from chat.corpus.ingest.readers.generators.site import File, Route, Site
from chat.corpus.ingest.readers.masthead import Masthead

_PAGES = PurePosixPath("src/pages")
_LANGUAGE = r"\[(?:\.\.\.)?(?:lang|locale)\]"
_ENTRY_PAGE = re.compile(rf"((?:[^\[\]/]+/|{_LANGUAGE}/)*)\[(?:\.\.\.)?(?:slug|id|post)\](?:/index)?\.astro")
_CONTENT_CONFIGS = [f"src/content{joint}config.{suffix}" for joint in "./" for suffix in ("ts", "js", "mjs")]


class Astro(Site):
    name = "Astro"
    static = {"public": ""}
    markers = tuple(f"astro.config.{suffix}" for suffix in ("mjs", "ts", "js", "mts"))
    anchors = AnchorRule(explicit=False, typographic=True)

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.script = Script(self.read(*self.markers))
        self.url, self.base = self.script.value("site"), self.script.value("base")
        output = self.script.value("outDir", "dist")
        self.builds = (output, f"{output}/client")  # The second is for a site with a server adapter.
        self.builds_files = self.script.table("build").value("format") == "file"
        self.ending = "" if self.script.value("trailingSlash") == "never" else "/"
        declared = re.findall(r"\blang:([^,}]*)|\blocales:\s*\[([^\]]*)", self.script.text.lower())
        self.locales = set(re.findall(r"""["']([\w-]+)["']""", " ".join(map("".join, declared))))
        self.collections = dict(self._collections())
        self.routes = {folder: self._prefixes(name) for folder, name in self.collections.items()}
        """For each collection's folder, the paths that its entries are published below, shortest first."""

    def _collections(self) -> Iterator[tuple[PurePosixPath, str]]:
        for folder in self.root.glob("src/content/*/"):
            yield PurePosixPath("src/content", folder.name), folder.name
        for lead, options in Script(self.read(*_CONTENT_CONFIGS)).objects(
            r"\b(\w+)\s*[=:]\s*defineCollection"
        ):
            if base := options.value("base"):
                yield PurePosixPath(base), lead[1].removesuffix("Collection")

    def _prefixes(self, collection: str) -> list[str]:
        if collection == "docs" and "starlight" in self.script.text:
            return [""]
        prefixes = []
        for page in (self.root / _PAGES).rglob("*.astro"):
            if route := _ENTRY_PAGE.fullmatch(page.relative_to(self.root / _PAGES).as_posix()):
                source = page.read_text(errors="replace")
                uses_it = collection in re.findall(r"""getCollection\(\s*["']([\w-]+)""", source)
                if (uses_it and "render" in source) or collection in route[1].split("/")[-2:]:
                    prefixes.append(route[1])
        return sorted(prefixes, key=len)

    def masthead(self) -> Masthead:
        return astro_masthead.of(self, self.script)

    def content(self) -> list[Path]:
        return [self.root / folder for folder in (*self.collections, _PAGES)]

    def folder_path(self, folder: PurePosixPath) -> str:
        if not (top := self._collection_of(folder)):
            return str(folder.relative_to(_PAGES)) if folder.is_relative_to(_PAGES) else ""
        prefix = next(iter(self.routes[top]), self.collections[top])
        return f"{prefix.partition('[')[0]}/{_entry_id(folder.relative_to(top))}"

    def route(self, file: File) -> Route:
        top = self._collection_of(file.path)
        inner = file.path.relative_to(top or _PAGES).with_suffix("")
        if any(part.startswith("_") for part in inner.parts):
            raise WithheldError("its name starts with _")
        path = (
            self._entry_path(top, inner, file) if top else str(self.page_path(file.path).relative_to(_PAGES))
        )
        first = path.strip("/").partition("/")[0]
        return Route(
            path + (".html" if self.builds_files and path.strip("./") else self.ending),
            locale=first if first in self.locales else "",
            # With no page in sight, a collection is taken to be below its name, unless others have theirs.
            is_known=not top or bool(self.routes[top]) or not any(self.routes.values()),
        )

    def _entry_path(self, top: PurePosixPath, inner: PurePosixPath, file: File) -> str:
        entry = file.fields.text("slug") or _entry_id(inner)
        language = file.fields.text("lang", "language", "locale").lower()
        prefixes = self.routes[top] or [self.collections[top]]
        prefix = next((p for p in prefixes if p.lower().startswith(f"{language}/")), prefixes[0])
        if "[" in prefix and "/" in entry:  # The entry's first folder fills in the route's language.
            language, _, entry = entry.partition("/")
        return f"{re.sub(_LANGUAGE, lambda _: language, prefix)}/{'' if entry == 'index' else entry}"

    def _collection_of(self, path: PurePosixPath) -> PurePosixPath | None:
        return next((folder for folder in (path, *path.parents) if folder in self.collections), None)


def _entry_id(path: PurePosixPath) -> str:
    return "/".join(map(github_slug, path.parts)).removesuffix("/index")
