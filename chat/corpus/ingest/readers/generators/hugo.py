"""Hugo: lower-case paths, permalinks by section, page bundles, and languages by folder or file suffix."""

import re
import unicodedata
from pathlib import Path, PurePosixPath

from chat.corpus.ingest.readers import files, front_matter
from chat.corpus.ingest.readers.anchors import AnchorRule
from chat.corpus.ingest.readers.entries import WithheldError, matches
from chat.corpus.ingest.readers.front_matter import Fields
from chat.corpus.ingest.readers.generators import hugo_config, permalinks
from chat.corpus.ingest.readers.generators.site import File, Route, Site, time_zone
from chat.corpus.ingest.readers.masthead import Masthead, stated_in


def _heading_id(text: str) -> str:
    kept = (c for c in text.strip().lower() if c in " -_" or c.isalpha() or c.isdecimal())
    return "".join(kept).replace(" ", "-") or "heading"


class Hugo(Site):
    name = "Hugo"
    anchors = AnchorRule(_heading_id, typographic=True)

    @classmethod
    def is_at(cls, root: Path) -> bool:
        return hugo_config.is_at(root)

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.settings = hugo_config.settings(self)
        self.url, self.zone = self.settings.text("baseURL"), time_zone(self.settings.text("timeZone"))
        self.main_language = self.settings.text("defaultContentLanguage").lower() or "en"
        self.languages = {self.main_language: self.settings} | hugo_config.languages(self, self.settings)
        self.folders = {
            PurePosixPath(self.languages[code].text("contentDir") or "content"): code
            for code in (*self.languages, self.main_language)
        }
        """The language of each content folder. One that is shared is the main language's."""
        self.sections: dict[PurePosixPath, Fields | None] = {}

    def masthead(self) -> Masthead:
        main = self.languages[self.main_language]
        return stated_in(main) | stated_in(main.table("params")) | stated_in(self.settings.table("params"))

    def content(self) -> list[Path]:
        return [self.root / folder for folder in self.folders]

    def folder_path(self, folder: PurePosixPath) -> str:
        language, inner = self._locate(folder)
        holds_all_languages = len(self.folders) == 1 and not inner.name
        return "" if holds_all_languages else f"{self._prefix(language)}/{self._path(str(inner))}"

    def fields(self, file: File) -> Fields:
        fields, page = file.fields.over(file.fields.table("params")), self._locate(file.path)[1]
        for giver in (*filter(None, map(self._section, file.path.parents[:-1])), self.settings):
            given = giver.get("cascade")
            for cascade in map(Fields, given if isinstance(given, list) else [given]):
                target = cascade.table("target", "_target")
                is_named = matches(str(page.with_suffix("")), (target.text("path") or "*",))
                if is_named and target.text("environment") in ("", "production"):
                    is_of_kind = "page" in (target.text("kind") or "page")
                    fields = fields.over(cascade) if is_of_kind else fields
        return fields

    def route(self, file: File) -> Route:
        language, inner = self._locate(file.path)
        if (suffix := inner.with_suffix("").suffix[1:].lower()) in self.languages:
            language, inner = suffix, inner.with_suffix("")
        self._check_rendered(file, language)
        self._check_not_a_resource(file.path.parent if inner.stem == "index" else file.path)
        page = inner.parent if inner.stem in ("index", "_index") else inner.with_suffix("")
        if not (path := file.fields.text("url")):
            path = self._path(self._permalink(file, inner, page, language)).strip("/")
            path += ".html" if self.settings.flag("uglyURLs") and inner.stem != "_index" else ""
        path = path if path.startswith("/") else f"{self._prefix(language)}/{path}"
        return Route(path if path.endswith(".html") else f"{path}/", str(page), language)

    def _check_rendered(self, file: File, language: str) -> None:
        build = file.fields.table("build", "_build")
        if file.fields.flag("headless") or build.text("render").lower() in ("never", "link", "false"):
            raise WithheldError("not rendered")
        if build.text("list").lower() in ("never", "false"):
            raise WithheldError("unlisted")
        if language in self.settings.texts("disableLanguages") or self.languages[language].flag("disabled"):
            raise WithheldError("in a disabled language")
        path = str(self.root / file.path)
        if any(re.search(pattern, path) for pattern in self.settings.texts("ignoreFiles")):
            raise WithheldError("in ignoreFiles")

    def _check_not_a_resource(self, page: PurePosixPath) -> None:
        above = [self.root / folder for folder in page.parents[:-1] if folder not in self.folders]
        indexes = ("index.md", *(f"index.{code}.md" for code in self.languages))
        if any((folder / name).exists() for folder in above for name in indexes):
            raise WithheldError("a resource of a page bundle")

    def _permalink(self, file: File, inner: PurePosixPath, page: PurePosixPath, language: str) -> str:
        patterns, slug = self.languages[language].table("permalinks"), file.fields.text("slug")
        section = inner.parts[0] if len(inner.parts) > 1 + (inner.stem == "index") else "/"
        if inner.stem == "_index":
            pattern, slug = patterns.table("section").text(section), ""
        else:
            pattern = patterns.table("page").text(section) or patterns.text(section)
        if not pattern:
            return str(page.parent / slug if slug else page)
        title, folders = file.fields.text("title"), reversed(file.path.parents[: len(inner.parts) - 1])
        sections = [folder.name for folder in folders if folder.name == section or self._section(folder)]
        values = {"title": title, "slug": slug or title, "section": section, "sections": "/".join(sections)}
        values |= {"sections[1:]": "/".join(sections[1:]), "sections[last]": "".join(sections[-1:])}
        for name in ("filename", "contentbasename"):
            values |= {name: page.name, f"slugor{name}": slug or page.name}
        return permalinks.expand(pattern, values, file.fields.date("date", zone=self.zone) or self.date(file))

    def _locate(self, path: PurePosixPath) -> tuple[str, PurePosixPath]:
        """The language of a path's content folder, and the path within that."""
        for folder in (path, *path.parents):
            if folder in self.folders:
                return self.folders[folder], PurePosixPath(str(path.relative_to(folder)).replace(" ", "-"))
        return "", PurePosixPath()

    def _prefix(self, language: str) -> str:
        all_have_one = self.settings.flag("defaultContentLanguageInSubdir")
        return language if all_have_one or language != self.main_language else ""

    def _path(self, text: str) -> str:
        text = text if self.settings.flag("disablePathToLower") else text.lower()
        kept = (c for c in text if c in "./_#+~-@ " or unicodedata.category(c).startswith(("L", "M", "Nd")))
        return re.sub(" ?- ?| ", "-", " ".join("".join(kept).split()))

    def _section(self, folder: PurePosixPath) -> Fields | None:
        """The front matter of a folder's `_index` file, which is what makes it a section."""
        if folder not in self.sections:
            indexes = sorted((self.root / folder).glob("_index*.md"), key=lambda path: len(path.name))
            found = (front_matter.split(files.decode(files.read(path)))[0] or Fields() for path in indexes)
            self.sections[folder] = next(found, None)
        return self.sections[folder]
