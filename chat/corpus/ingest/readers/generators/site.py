"""How a folder of Markdown is published when nothing says by what: each file at its own path."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from pathlib import Path, PurePosixPath
from zoneinfo import ZoneInfo

from chat.corpus.errors import SourceError
from chat.corpus.ingest.readers import front_matter
from chat.corpus.ingest.readers.anchors import AnchorRule
from chat.corpus.ingest.readers.entries import WithheldError
from chat.corpus.ingest.readers.formats.parts import Project
from chat.corpus.ingest.readers.front_matter import Fields
from chat.corpus.ingest.readers.masthead import Masthead

DATED_NAME = re.compile(r"(\d{4}-(?:0?[1-9]|1[0-2])-(?:0?[1-9]|[12]\d|3[01]))-(.+)")


@dataclass(frozen=True, slots=True)
class File:
    path: PurePosixPath
    """From the site's root."""
    fields: Fields
    has_front_matter: bool
    body: str


@dataclass(frozen=True, slots=True)
class Route:
    path: str
    """From the site's URL."""
    identity: str = ""
    """What translations have in common, where the file's path does not show it."""
    locale: str = ""
    is_known: bool = True
    """False if only the path within the folder is known, and not where the folder is published."""


class Site:
    """Each generator overrides what it does differently."""

    name = "Markdown"
    markers: tuple[str, ...] = ()
    """Files, any of which marks the root of such a site."""
    url = base = ""
    """Where the configuration says that the site is published, and any path that it adds to that."""
    builds: tuple[str, ...] = ()
    """Where the generator puts the finished site, from the root."""
    anchors = AnchorRule()
    zone: tzinfo = UTC
    all_mdx = False
    liquid = False
    """Whether Liquid is run on pages."""
    people = settings = Fields()
    pages_folder = PurePosixPath()
    """From the root. A page's path on the site starts here."""
    rendered: tuple[str, ...] = (".md", ".markdown", ".mdx")
    """The files that are made into pages."""
    static: Mapping[str, str] = {}
    """The folders whose files are copied as they are, each with its path on the site."""
    project: Project | None = None

    def __init__(self, root: Path) -> None:
        self.root = root

    @classmethod
    def is_at(cls, root: Path) -> bool:
        return any((root / marker).is_file() for marker in cls.markers)

    def content(self) -> list[Path]:
        """The folders that pages come from."""
        return [self.root / self.pages_folder]

    def include_folders(self) -> list[Path]:
        """Where the name of an included file may start from, besides the folders above the page."""
        return [self.root]

    def folder_path(self, folder: PurePosixPath) -> str:
        """Where a folder's pages are published, from the site's URL."""
        return str(folder.relative_to(self.pages_folder)) if folder.is_relative_to(self.pages_folder) else ""

    def published_file(self, path: PurePosixPath) -> str:
        """Where a file that is not made into a page, such as a PDF, is published. Raises `WithheldError`."""
        raise WithheldError(f"{self.name} is not seen to publish it: if it does, add its URL as a source")

    def masthead(self) -> Masthead:
        return Masthead()

    def authors(self, file: File) -> list[str]:
        """Front matter may give an author by their key in the site's table of authors."""
        given = file.fields.people("authors", "author")
        return [self.people.table(author).text("name") or author for author in given]

    def fields(self, file: File) -> Fields:
        """A page's front matter, with what it inherits."""
        return file.fields

    def date(self, file: File) -> datetime | None:
        names = ("publishDate", "pubDate", "pubDatetime", "publishedAt", "date")
        if date := file.fields.date(*names, zone=self.zone):
            return date
        if re.search(r"\d{4}", file.fields.text("published")):
            return file.fields.date("published", zone=self.zone)
        dated = DATED_NAME.match(name_of(file.path))
        return front_matter.parse_date(dated[1], self.zone) if dated else None

    def route(self, file: File) -> Route:
        """Raises `WithheldError` for a file that the generator does not publish."""
        if (fixed := file.fields.text("permalink", "url")).startswith("/"):
            return Route(fixed)
        page = self.page_path(file.path)
        slug = file.fields.text("slug")
        return Route(f"{page.parent / slug if slug else page}/")

    def page_path(self, path: PurePosixPath) -> PurePosixPath:
        """An index file stands for its folder, as does a README where there is none."""
        is_readme = path.stem.lower() == "readme" and not self._is_shadowed_readme(path)
        return path.parent if is_readme or path.stem in ("index", "_index") else path.with_suffix("")

    def _is_shadowed_readme(self, path: PurePosixPath) -> bool:
        return path.stem.lower() == "readme" and (self.root / path.with_stem("index")).exists()

    def read(self, *names: str) -> str:
        """The text of the first of these files that exists."""
        path = next((self.root / name for name in names if self.has(name)), None)
        return path.read_text("utf-8-sig", "replace") if path else ""

    def has(self, name: str) -> bool:
        """A repository may be a stranger's, so its configuration can name no file outside it."""
        return (self.root / name).is_file() and self.is_inside(self.root / name)

    def is_inside(self, path: Path) -> bool:
        top = next((above for above in (self.root, *self.root.parents) if (above / ".git").exists()), None)
        return top is None or Path(os.path.realpath(path)).is_relative_to(top.resolve())

    def config(self, *names: str) -> Fields:
        name = next((name for name in names if self.has(name)), None)
        if name is None:
            return Fields()
        try:
            return front_matter.load(self.read(name), name.rpartition(".")[2].replace("yml", "yaml"))
        except ValueError as error:
            raise SourceError(f"cannot read {self.root / name}: {error}") from None


class Plain(Site):
    """A folder with no generator, all of which is taken to be published."""

    rendered = (*Site.rendered, ".rst", ".ipynb")

    def published_file(self, path: PurePosixPath) -> str:
        return str(path)


def name_of(path: PurePosixPath) -> str:
    """A file's stem, or its folder's name if it is an index."""
    is_index = re.fullmatch(r"(?:_?index|readme)(?:\.[\w-]+)?", path.stem, re.IGNORECASE)
    return path.parent.name if is_index and path.parent.name else path.stem


def time_zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name) if name else UTC
    except (KeyError, ValueError):
        raise SourceError(f"the site's configuration names an unknown time zone, {name!r}") from None
