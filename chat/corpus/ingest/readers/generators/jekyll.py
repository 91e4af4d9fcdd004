"""Jekyll: dated posts, collections and pages, each placed by a permalink pattern."""

import fnmatch
import re
from datetime import datetime
from pathlib import Path, PurePosixPath

from chat.corpus.ingest.readers.anchors import AnchorRule
from chat.corpus.ingest.readers.entries import WithheldError, matches
from chat.corpus.ingest.readers.front_matter import Fields
from chat.corpus.ingest.readers.generators import permalinks
from chat.corpus.ingest.readers.generators.site import DATED_NAME, File, Route, Site, time_zone
from chat.corpus.ingest.readers.masthead import Masthead, stated_in

_STYLES = {
    "date": "/:categories/:year/:month/:day/:title:output_ext",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "ordinal": "/:categories/:year/:y_day/:title:output_ext",
    "none": "/:categories/:title:output_ext",
}
_RENDERS_ALL = re.compile(r"^\s*gem .(?:github-pages|jekyll-optional-front-matter)", re.MULTILINE)


def _slug(text: str, also: str = "") -> str:
    return re.sub(rf"(?:(?![{re.escape(also)}\0])[\W_])+", "-", text).strip("-")


class Jekyll(Site):
    name = "Jekyll"
    markers = ("_config.yml", "_config.yaml", "_config.toml")
    anchors = AnchorRule(typographic=True)
    liquid = True

    @classmethod
    def is_at(cls, root: Path) -> bool:
        is_hexo = '"hexo"' in Site(root).read("package.json")  # It has a _config.yml too.
        return super().is_at(root) and not is_hexo

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.settings = self.config(*self.markers)
        self.url, self.base = self.settings.text("url"), self.settings.text("baseurl")
        self.builds = (self.settings.text("destination") or "_site",)
        self.zone = time_zone(self.settings.text("timezone"))
        self.source = PurePosixPath(self.settings.text("source"))
        self.people = self.config(f"{self.source}/_data/authors.yml")
        style = self.settings.text("permalink") or "date"
        self.post_pattern = _STYLES.get(style, style)
        self.ending = next((end for end in ("/", ":output_ext") if self.post_pattern.endswith(end)), "")
        # GitHub Pages, unlike Jekyll by itself, also renders Markdown that has no front matter.
        gems = self.read("Gemfile")
        self.renders_all = not gems or _RENDERS_ALL.search(gems) is not None

    def masthead(self) -> Masthead:
        return stated_in(self.settings) | Masthead(authors=self.settings.table("social").people("name"))

    def content(self) -> list[Path]:
        return [self.root / self.source]

    def folder_path(self, folder: PurePosixPath) -> str:
        inner = folder.parts[len(self.source.parts) :]
        return "/".join(part.removeprefix("_") for part in inner if part != "_posts")

    def fields(self, file: File) -> Fields:
        fields, path = file.fields, str(file.path.relative_to(self.source))
        defaults = [Fields(entry) for entry in reversed(self.settings.get("defaults") or ())]
        for default in sorted(defaults, key=lambda default: -len(default.table("scope").text("path"))):
            scope = default.table("scope")
            is_of_type = scope.text("type") in ("", self._collection(file) or "pages")
            if is_of_type and fnmatch.fnmatchcase(path, scope.text("path").strip("./") + "*"):
                fields = fields.over(default.table("values"))
        # In Jekyll, spaces separate the items of a list that is written as one string.
        spaced = {
            key: fields.text(key).replace(",", " ").split()
            for key in ("tags", "categories")
            if isinstance(fields.get(key), str)
        }
        return Fields(spaced).over(fields)

    def date(self, file: File) -> datetime | None:
        date = super().date(file)
        return date and date.astimezone(self.zone)

    def route(self, file: File) -> Route:
        path, collection = file.path.relative_to(self.source).with_suffix(""), self._collection(file)
        self._check_rendered(file, collection)
        options = self.settings.table("collections").table(collection)
        if collection:
            top = path.parts.index(f"_{collection}")
            values = self._values(file, path.parts[:top], PurePosixPath(*path.parts[top + 1 :]), collection)
            usual = self.post_pattern if collection == "posts" else f"/:collection/:path{self.ending}"
        else:
            values = {"path": str(path.parent), "basename": path.name, "output_ext": ".html"}
            is_index = path.name == "index" or (path.name == "README" and not file.has_front_matter)
            usual = "/:path/" if is_index else f"/:path/:basename{self.ending}"
        pattern = file.fields.text("permalink") or options.text("permalink") or usual
        return Route(permalinks.expand(pattern, values, self.date(file)))

    def _collection(self, file: File) -> str:
        ordinary = (*self.settings.texts("include"), self.settings.text("collections_dir"))
        folders = file.path.relative_to(self.source).parent.parts
        return next((name[1:] for name in folders if name.startswith("_") and name not in ordinary), "")

    def published_file(self, path: PurePosixPath) -> str:
        file = File(path, Fields(), True, "")
        self._check_rendered(file, "")
        inner = path.relative_to(self.source)
        return super().published_file(path) if "/_" in f"/{inner}" else str(inner)

    def _check_rendered(self, file: File, collection: str) -> None:
        excluded = ("/vendor", *(f"/{glob}" for glob in self.settings.texts("exclude")))
        if matches(str(file.path.relative_to(self.source)), excluded) or file.path.name.startswith("_"):
            raise WithheldError("excluded from the build")
        if collection == "posts":
            if not DATED_NAME.match(file.path.stem):
                raise WithheldError("not named YYYY-MM-DD-title")
        elif collection and not self.settings.table("collections").table(collection).flag("output"):
            raise WithheldError(f"in _{collection}, which is not published")
        elif not file.has_front_matter and (collection or not self.renders_all):
            raise WithheldError("no front matter, so it is not rendered")

    def _values(
        self, file: File, above: tuple[str, ...], inner: PurePosixPath, collection: str
    ) -> dict[str, str]:
        dated = DATED_NAME.match(inner.name)
        slug = file.fields.text("slug") or (dated[2] if dated else inner.name)
        folders = [name for name in above if name != self.settings.text("collections_dir")]
        given = (*folders, *file.fields.texts("category"), *file.fields.texts("categories"))
        categories = list(dict.fromkeys(category.lower() for category in given))
        return {
            "title": _slug(slug, also="._~!$&'()+,;=@"),
            "slug": _slug(slug).lower(),
            "name": _slug(inner.name).lower(),
            "path": str(inner),
            "collection": collection,
            "categories": "/".join(categories),
            "output_ext": ".html",
        }
