"""Hugo: lower-case paths, permalinks by section, page bundles, and languages by folder or file suffix."""

import re
import unicodedata
from pathlib import Path, PurePosixPath

from chat.corpus.ingest.readers import files, front_matter
from chat.corpus.ingest.readers.anchors import AnchorRule
from chat.corpus.ingest.readers.entries import WithheldError
from chat.corpus.ingest.readers.front_matter import Fields
from chat.corpus.ingest.readers.generators import hugo_config, permalinks
from chat.corpus.ingest.readers.generators.hugo_targets import Target
from chat.corpus.ingest.readers.generators.site import DATED_NAME, File, Route, Site, name_of, time_zone
from chat.corpus.ingest.readers.masthead import Masthead, stated_in


def _heading_id(text: str) -> str:
    kept = (c for c in text.strip().lower() if c in " -_" or c.isalpha() or c.isdecimal())
    return "".join(kept).replace(" ", "-") or "heading"


def _ascii_heading_id(text: str) -> str:
    return _heading_id(_unaccented(text.strip()).encode("ascii", "ignore").decode().replace(" ", "-"))


def _blackfriday_heading_id(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.lower())) or "heading"


def _unaccented(text: str) -> str:
    letters = (c for c in unicodedata.normalize("NFD", text) if unicodedata.category(c) != "Mn")
    return unicodedata.normalize("NFC", "".join(letters))


_HEADING_IDS = {"github-ascii": _ascii_heading_id, "blackfriday": _blackfriday_heading_id}


class Hugo(Site):
    name = "Hugo"
    static = {"static": ""}

    @classmethod
    def is_at(cls, root: Path) -> bool:
        return hugo_config.is_at(root)

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.settings = hugo_config.settings(self)
        self.url, self.zone = self.settings.text("baseURL"), time_zone(self.settings.text("timeZone"))
        self.builds = (self.settings.text("publishDir") or "public",)
        self.main_language = self.settings.text("defaultContentLanguage").lower() or "en"
        self.languages = {self.main_language: self.settings} | hugo_config.languages(self.settings)
        self.folders = {
            PurePosixPath(self.languages[code].text("contentDir") or "content"): code
            for code in (*self.languages, self.main_language)
        }
        """The language of each content folder. One that is shared is the main language's."""
        self.sections: dict[PurePosixPath, Fields | None] = {}
        parser = self.settings.table("markup").table("goldmark").table("parser")
        style = _HEADING_IDS.get(parser.text("autoIDType", "autoHeadingIDType"), _heading_id)
        self.anchors = AnchorRule(style, typographic=True)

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
        fields, target = file.fields.over(file.fields.table("params")), self._target(file)
        for giver in (*filter(None, map(self._section, file.path.parents[:-1])), self.settings):
            for cascade in target.rules(giver.get("cascade")):
                fields = fields.over(cascade)
        return self._with_configured_dates(file, fields)

    def _with_configured_dates(self, file: File, fields: Fields) -> Fields:
        """The site can name where each date comes from. One from the file's name brings a slug with it."""
        found: dict[str, str] = {}
        dated = DATED_NAME.match(name_of(file.path))
        for date in ("date", "publishDate", "expiryDate"):
            for origin in self.settings.table("frontmatter").texts(date):
                if origin.lower() == ":filename" and dated:
                    slug = dated[2].removesuffix(f".{self._target(file).language}")
                    found |= {date: dated[1], "slug": fields.text("slug") or slug}
                elif given := fields.text(date if origin == ":default" else origin):
                    found[date] = given
                if date in found:
                    break
        return Fields(found).over(fields)

    def route(self, file: File) -> Route:
        target, inner = self._target(file), self._unmarked(file)[1]
        self._check_rendered(file, target.language)
        self._check_not_a_resource(file.path.parent if inner.stem == "index" else file.path)
        if fixed := file.fields.text("url"):
            pieces = fixed.split("\\:")  # An escaped colon starts no token.
            path = ":".join(self._expanded(piece, file) if ":" in piece else piece for piece in pieces)
        else:
            path = self._path(self._permalink(file, target)).strip("/")
            is_ugly = self.settings.flag("uglyURLs") or self.settings.table("uglyURLs").flag(_top(inner))
            path += ".html" if is_ugly and target.kind == "page" else ""
        path = path if path.startswith("/") else f"{self._prefix(target.language)}/{path}"
        return Route(path if path.endswith(".html") else f"{path}/", str(_page(inner)), target.language)

    def _unmarked(self, file: File) -> tuple[str, PurePosixPath]:
        """A file's language, and its path in the content without that mark."""
        language, inner = self._locate(file.path)
        suffix = inner.with_suffix("").suffix[1:].lower()
        return (suffix, inner.with_suffix("")) if suffix in self.languages else (language, inner)

    def _target(self, file: File) -> Target:
        language, inner = self._unmarked(file)
        kind = "page" if inner.stem != "_index" else "section" if inner.parent.name else "home"
        return Target(str("/" / _page(inner)), kind, language)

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

    def _permalink(self, file: File, target: Target) -> str:
        settings, inner = self.languages[target.language], self._unmarked(file)[1]
        by_section, section = settings.table("permalinks"), _top(inner)
        patterns = [
            by_section.table(target.kind).text(section),
            by_section.text(section) if target.kind == "page" else "",
            *(rule.text("pattern") for rule in target.rules(settings.get("permalinks"))),
        ]
        if pattern := next(filter(None, patterns), ""):
            return self._expanded(pattern, file)
        slug = file.fields.text("slug") if target.kind == "page" else ""
        return str(_page(inner).parent / slug if slug else _page(inner))

    def _expanded(self, pattern: str, file: File) -> str:
        inner, title, slug = self._unmarked(file)[1], file.fields.text("title"), file.fields.text("slug")
        section, page = _top(inner).strip("/"), _page(inner)
        folders = reversed(file.path.parents[: len(inner.parts) - 1])
        sections = [folder for folder in folders if folder.name == section or self._section(folder)]
        names = [folder.name for folder in sections]
        slugs = [(self._section(f) or Fields()).text("slug", "title") or f.name for f in sections]
        values = {
            "title": title,
            "slug": slug or title,
            "section": section,
            "sectionslug": "".join(slugs[:1]),
        }
        for name, parts in (("sections", names), ("sectionslugs", slugs)):
            values |= {name: "/".join(parts), f"{name}[1:]": "/".join(parts[1:])}
            values[f"{name}[last]"] = "".join(parts[-1:])
        for name in ("filename", "contentbasename"):
            values |= {name: page.name, f"slugor{name}": slug or page.name}
        date = file.fields.date("date", zone=self.zone) or self.date(file)
        return permalinks.expand(pattern, {name: self._path(value) for name, value in values.items()}, date)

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
        text = _unaccented(text) if self.settings.flag("removePathAccents") else text
        kept = (c for c in text if c in "./_#+~-@ " or unicodedata.category(c).startswith(("L", "M", "Nd")))
        return re.sub(" ?- ?| ", "-", " ".join("".join(kept).split()))

    def _section(self, folder: PurePosixPath) -> Fields | None:
        """The front matter of a folder's `_index` file, which is what makes it a section."""
        if folder not in self.sections:
            indexes = sorted((self.root / folder).glob("_index*.md"), key=lambda path: len(path.name))
            found = (front_matter.split(files.decode(files.read(path)))[0] or Fields() for path in indexes)
            self.sections[folder] = next(found, None)
        return self.sections[folder]


def _page(inner: PurePosixPath) -> PurePosixPath:
    return inner.parent if inner.stem in ("index", "_index") else inner.with_suffix("")


def _top(inner: PurePosixPath) -> str:
    """The top section that a file is in, as the configuration names it."""
    return inner.parts[0] if len(inner.parts) > 1 + (inner.stem == "index") else "/"
