"""Docusaurus: docs without their number prefixes, dated blog posts, pages, and translations under `i18n`."""

import posixpath
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath

from chat.corpus.ingest.readers import front_matter
from chat.corpus.ingest.readers.anchors import AnchorRule
from chat.corpus.ingest.readers.entries import WithheldError
from chat.corpus.ingest.readers.generators.javascript import Script
from chat.corpus.ingest.readers.generators.site import File, Route, Site
from chat.corpus.ingest.readers.masthead import Masthead, stated_in

# A date or a version, such as 2024-05 or 1.2, is not a number prefix.
_NUMBER_PREFIX = re.compile(r"\A(?!\d+[-_.]\d)\d+\s*[-_.]+\s*(?=[^-_.\s])")
_DATED_POST = re.compile(r"(?P<folder>.*)(?P<date>\d{4}[-/]\d\d?[-/]\d\d?)[-/]?(?P<name>.*)")
_WEBSITE = "website"


@dataclass(frozen=True, slots=True)
class _Plugin:
    kind: str
    route: str
    locale: str = ""


class Docusaurus(Site):
    name = "Docusaurus"
    markers = tuple(f"docusaurus.config.{suffix}" for suffix in ("ts", "js", "mjs", "cjs", "mts"))
    anchors = AnchorRule(levels=range(2, 7))
    all_mdx = True

    @classmethod
    def is_at(cls, root: Path) -> bool:
        """Many projects keep the site in `website`, and its docs beside that. The site is then all of it."""
        if _reaches_up(root / _WEBSITE):
            return True
        return super().is_at(root) and not (root.name == _WEBSITE and _reaches_up(root))

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.home = "." if super().is_at(root) else _WEBSITE
        self.script = Script(self.read(*(f"{self.home}/{marker}" for marker in self.markers)))
        self.static = {f"{self.home}/static": ""}
        self.builds = (f"{self.home}/build",)
        self.url, self.base = self.script.value("url"), self.script.value("baseUrl")
        self.people = self.config(
            f"{self.home}/{self.script.table('blog').value('path', 'blog')}/authors.yml"
        )
        self.plugins: dict[PurePosixPath, _Plugin] = {}
        for kind in ("docs", "blog", "pages"):
            if self.script.value(kind) != "false":
                self._add(kind, self.script.table(kind))
        for lead, options in self.script.objects(r"""content-(docs|blog|pages)["'],"""):
            self._add(lead[1], options)

    def _add(self, kind: str, options: Script) -> None:
        name, own = options.value("id"), Script(options.text.replace(options.table("versions").text, ""))
        folder = own.value("path", "src/pages" if kind == "pages" else kind)
        route = own.value("routeBasePath", "" if kind == "pages" else kind)
        translated = f"docusaurus-plugin-content-{kind}{name and '-' + name}"
        if kind == "docs":
            # Of several versions, only the one that visitors land on is read.
            released = re.findall(r'"([^"]+)"', self.read(f"{self.home}/{name and name + '_'}versions.json"))
            version = own.value("lastVersion", next(iter(released), "current"))
            route += "/" + options.table("versions").table(f"""["']?{re.escape(version)}["']?""").value(
                "path"
            )
            translated += "/current" if version == "current" else f"/version-{version}"
            folder = (
                folder if version == "current" else f"{name and name + '_'}versioned_docs/version-{version}"
            )
        self.plugins[PurePosixPath(posixpath.normpath(f"{self.home}/{folder}"))] = _Plugin(kind, route)
        listed = re.search(r"\blocales\s*:\s*\[([^\]]*)", self.script.text)
        for locale in (
            re.findall(r"[\w-]+", listed[1])
            if listed
            else [p.name for p in self.root.glob(f"{self.home}/i18n/*")]
        ):
            if locale != self.script.value("defaultLocale"):
                self.plugins[PurePosixPath(self.home, "i18n", locale, translated)] = _Plugin(
                    kind, route, locale
                )

    def masthead(self) -> Masthead:
        configs = (found for found in self.script.literals("") if found.get("baseUrl", "url", "tagline"))
        return next((stated_in(config) for config in configs if config.get("title")), Masthead())

    def content(self) -> list[Path]:
        return [self.root / folder for folder in self.plugins]

    def folder_path(self, folder: PurePosixPath) -> str:
        if not any(folder.is_relative_to(top) for top in self.plugins):
            return ""
        plugin, inner = self._locate(folder)
        return f"{plugin.locale}/{plugin.route}/{_unnumbered(inner) if plugin.kind == 'docs' else inner}"

    def date(self, file: File) -> datetime | None:
        dated = _DATED_POST.match(str(file.path))
        return super().date(file) or (front_matter.parse_date(dated["date"]) if dated else None)

    def route(self, file: File) -> Route:
        plugin, inner = self._locate(file.path)
        if any(part.startswith("_") for part in inner.parts):
            raise WithheldError("a partial: its name starts with _")
        page = {"docs": _doc, "blog": _post, "pages": _page}[plugin.kind](file, inner.with_suffix(""))
        path = f"{plugin.locale}/{plugin.route}/{page}"
        path = {"true": path + "/", "false": path.rstrip("/")}.get(self.script.value("trailingSlash"), path)
        return Route(path, f"{plugin.route}/{inner.with_suffix('')}", plugin.locale)

    def _locate(self, path: PurePosixPath) -> tuple[_Plugin, PurePosixPath]:
        top = next(folder for folder in (path, *path.parents) if folder in self.plugins)
        return self.plugins[top], path.relative_to(top)


def _reaches_up(home: Path) -> bool:
    return Script(Site(home).read(*Docusaurus.markers)).table("docs").value("path").startswith("../")


def _unnumbered(path: PurePosixPath) -> PurePosixPath:
    return PurePosixPath(*(_NUMBER_PREFIX.sub("", part) for part in path.parts))


def _doc(file: File, path: PurePosixPath) -> str:
    plain = path if file.fields.flag("parse_number_prefixes") is False else _unnumbered(path)
    slug = file.fields.text("slug")
    if not slug and path.name.lower() in ("index", "readme", path.parent.name.lower()):
        return f"{plain.parent}/"
    return posixpath.join(plain.parent, slug or file.fields.text("id") or plain.name)


def _post(file: File, path: PurePosixPath) -> str:
    name = str(path).removesuffix("/index")
    dated = _DATED_POST.fullmatch(name)
    return file.fields.text("slug") or (
        f"{dated['date'].replace('-', '/')}/{dated['folder']}{dated['name']}" if dated else name
    )


def _page(file: File, path: PurePosixPath) -> str:
    return file.fields.text("slug") or (f"{path.parent}/" if path.name == "index" else str(path))
