"""Hugo: lower-case paths, permalinks by section, page bundles, and languages by folder or file suffix."""

import re
import unicodedata
from pathlib import Path, PurePosixPath

from chat.corpus.reading import files, front_matter
from chat.corpus.reading.anchors import AnchorRule
from chat.corpus.reading.entries import WithheldError
from chat.corpus.reading.front_matter import Fields
from chat.corpus.reading.generators import permalinks
from chat.corpus.reading.generators.site import File, Route, Site, time_zone

_FORMATS = ("toml", "yaml", "yml", "json")
_CONFIGS = tuple(
    f"{folder}{name}.{syntax}"
    for folder in ("", "config/_default/")
    for name in ("hugo", "config")
    for syntax in _FORMATS
)


def _heading_id(text: str) -> str:
    kept = (c for c in text.strip().lower() if c in " -_" or c.isalpha() or c.isdecimal())
    return "".join(kept).replace(" ", "-") or "heading"


class Hugo(Site):
    name = "Hugo"
    anchors = AnchorRule(_heading_id, typographic=True)

    @classmethod
    def is_at(cls, root: Path) -> bool:
        # Other programs have a config.toml too.
        found = [root / name for name in _CONFIGS if (root / name).is_file()]
        return any(path.stem == "hugo" or b"baseurl" in path.read_bytes().lower() for path in found)

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        parts = {
            n: self.config(*(f"config/_default/{n}.{f}" for f in _FORMATS)).values
            for n in ("languages", "permalinks")
        }
        self.settings = self.config(*_CONFIGS).over(Fields(parts))
        self.url, self.zone = self.settings.text("baseURL"), time_zone(self.settings.text("timeZone"))
        self.main_language = self.settings.text("defaultContentLanguage").lower() or "en"
        own_files = (path.name.split(".")[1] for path in root.glob("config/_default/languages.*.*"))
        languages = {
            code: self.config(*(f"config/_default/languages.{code}.{f}" for f in _FORMATS)).values
            for code in own_files
        }
        languages |= self.settings.table("languages").values
        self.languages = {code.lower(): Fields(own).over(self.settings) for code, own in languages.items()}
        self.languages.setdefault(self.main_language, self.settings)
        self.folders = {}
        """The language of each content folder."""
        for code in (*self.languages, self.main_language):
            self.folders[PurePosixPath(self.languages[code].text("contentDir") or "content")] = code
        self.sections: dict[PurePosixPath, Fields | None] = {}

    def content(self) -> list[Path]:
        return [self.root / folder for folder in self.folders]

    def folder_path(self, folder: PurePosixPath) -> str:
        language, inner = self._locate(folder)
        # A shared content folder holds every language, so it stands for the whole site.
        return self._path(
            f"{self._prefix(language) if len(self.folders) > 1 or inner.name else ''}/{inner}".replace(
                " ", "-"
            )
        )

    def fields(self, file: File) -> Fields:
        fields = file.fields.over(file.fields.table("params"))
        for folder in file.path.parents[:-1]:
            fields = fields.over((self._section(folder) or Fields()).table("cascade"))
        return fields

    def route(self, file: File) -> Route:
        language, inner = self._locate(file.path)
        inner = PurePosixPath(str(inner).replace(" ", "-"))
        stem, _, suffix = inner.stem.rpartition(".")
        stem, language = (
            (stem, suffix.lower()) if suffix.lower() in self.languages else (inner.stem, language)
        )
        self._check_rendered(file, stem, language)
        page = inner.parent if stem in ("index", "_index") else inner.parent / stem
        if not (path := file.fields.text("url")):
            path = (
                self._prefix(language)
                + "/"
                + self._path(self._permalink(file, page, stem == "_index", language))
            )
            if self.settings.flag("uglyURLs") and stem != "_index":
                return Route(path.rstrip("/") + ".html", str(page), language)
        elif not path.startswith("/"):
            path = f"{self._prefix(language)}/{path}"
        return Route(path if path.endswith(".html") else f"{path}/", str(page), language)

    def _check_rendered(self, file: File, stem: str, language: str) -> None:
        build = file.fields.table("build", "_build")
        if file.fields.flag("headless") or build.text("render") in ("never", "link", "false", "False"):
            raise WithheldError("not rendered")
        if build.text("list") in ("never", "false", "False"):
            raise WithheldError("unlisted")
        if language in self.settings.texts("disableLanguages") or self.languages[language].flag("disabled"):
            raise WithheldError("in a disabled language")
        if any(
            re.search(pattern, str(self.root / file.path)) for pattern in self.settings.texts("ignoreFiles")
        ):
            raise WithheldError("in ignoreFiles")
        above = (folder for folder in file.path.parents[stem == "index" : -1] if folder not in self.folders)
        indexes = ("index.md", *(f"index.{code}.md" for code in self.languages))
        if any((self.root / folder / name).exists() for folder in above for name in indexes):
            raise WithheldError("a resource of a page bundle")

    def _permalink(self, file: File, page: PurePosixPath, is_section: bool, language: str) -> str:
        patterns, slug = self.languages[language].table("permalinks"), file.fields.text("slug")
        section = page.parts[0] if len(page.parts) > (not is_section) else "/"
        pattern = patterns.table("section" if is_section else "page").text(section)
        if not (pattern := pattern or ("" if is_section else patterns.text(section))):
            return str(page.parent / slug if slug and not is_section else page)
        title = file.fields.text("title")
        folders = file.path.parents[
            : len(page.parts) - 1 + (file.path.stem.split(".")[0] in ("index", "_index"))
        ]
        sections = [f.name for f in reversed(folders) if f.name == section or self._section(f)]
        values = {"title": title, "slug": slug or title, "section": section, "sections": "/".join(sections)}
        values |= {"sections[1:]": "/".join(sections[1:]), "sections[last]": "".join(sections[-1:])}
        for name in ("filename", "contentbasename"):
            values |= {name: page.name, f"slugor{name}": slug or page.name}
        return permalinks.expand(pattern, values, file.fields.date("date", zone=self.zone) or self.date(file))

    def _locate(self, path: PurePosixPath) -> tuple[str, PurePosixPath]:
        """The language of a path's content folder, and the path within that."""
        folder = next((folder for folder in (path, *path.parents) if folder in self.folders), None)
        return (self.folders[folder], path.relative_to(folder)) if folder else ("", PurePosixPath())

    def _prefix(self, language: str) -> str:
        is_at_root = language == self.main_language and not self.settings.flag(
            "defaultContentLanguageInSubdir"
        )
        return "" if is_at_root else language

    def _path(self, text: str) -> str:
        text = text if self.settings.flag("disablePathToLower") else text.lower()
        kept = (c for c in text if c in "./_#+~-@ " or unicodedata.category(c).startswith(("L", "M", "Nd")))
        return re.sub(" +", "-", re.sub(r"(?<=-) +| +(?=-)", "", "".join(kept).strip()))

    def _section(self, folder: PurePosixPath) -> Fields | None:
        """The front matter of a folder's `_index` file, which is what makes it a section."""
        if folder not in self.sections:
            index = min(
                (self.root / folder).glob("_index*.md"), default=None, key=lambda path: len(path.name)
            )
            self.sections[folder] = index and (
                front_matter.split(files.decode(files.read(index)))[0] or Fields()
            )
        return self.sections[folder]
