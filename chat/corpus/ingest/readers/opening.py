"""Chooses how a source is read."""

import dataclasses
import functools
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from chat.corpus import urls
from chat.corpus.errors import SourceError
from chat.corpus.ingest.readers import built, files, folder, formats, generators
from chat.corpus.ingest.readers.entries import Entry, Omitted, Options
from chat.corpus.ingest.readers.generators.site import Plain, Site
from chat.corpus.ingest.readers.masthead import Masthead


class Reader(Protocol):
    name: str
    """The kind of site."""

    def entries(self) -> Iterator[Entry]: ...

    def masthead(self) -> Masthead | None:
        """Asked for after the entries. None if it could not be read this time."""

    def left_out(self) -> Iterable[Omitted]:
        """Asked for after the entries: the files that are not pages."""


class Together:
    """A folder with no generator, and the sites that stand in it."""

    def __init__(self, readers: Sequence[Reader]) -> None:
        self.readers, self.name = readers, ", ".join(dict.fromkeys(reader.name for reader in readers))

    def entries(self) -> Iterator[Entry]:
        return (entry for reader in self.readers for entry in reader.entries())

    def masthead(self) -> Masthead | None:
        return functools.reduce(operator.or_, filter(None, (reader.masthead() for reader in self.readers)))

    def left_out(self) -> Iterable[Omitted]:
        return (entry for reader in self.readers for entry in reader.left_out())


def open_site(url: str, options: Options, known: Mapping[str, str]) -> Reader:
    from chat.corpus.ingest.readers.crawl import Crawl  # The HTTP client is slow to import.

    if options.base_url or options.url_pattern:
        raise SourceError("--base-url and --url-pattern are for folders: a site's pages have their own URLs")
    return Crawl(url, options, known)


def open_folder(path: Path, options: Options, fallback_url: str) -> Reader:
    """`fallback_url` serves if neither the options nor the site itself say where it is published."""
    if not path.is_dir():
        trouble = "is not a folder" if path.exists() else "does not exist"
        raise SourceError(f"{path} {trouble}: a source is a folder, or the https:// URL of a site or sitemap")
    site = generators.site_of(path)
    inner = generators.sites_in(path) if isinstance(site, Plain) else []
    is_generators_root = site.root.is_relative_to(path) and not isinstance(site, Plain)
    if not is_generators_root and not inner and _is_built(path):
        return built.BuiltFolder(path, options, fallback_url)
    if not inner:
        return folder.MarkdownFolder(path, site, options, fallback_url)
    roots = [each.root for each in inner]
    around = folder.MarkdownFolder(path, site, options, fallback_url, lambda found: found not in roots)
    return Together([around, *(_mounted(path, each, options, fallback_url) for each in inner)])


def _mounted(path: Path, site: Site, options: Options, fallback_url: str) -> Reader:
    """A site that stands in a folder is taken to be published at its path in that folder."""

    def is_mine(found: Path) -> bool:
        return found.is_relative_to(site.root) or site.root.is_relative_to(found)

    below = f"/{urls.quoted(site.root.relative_to(path).as_posix())}"
    own = dataclasses.replace(options, base_url=options.base_url and options.base_url + below)
    return folder.MarkdownFolder(path, site, own, fallback_url + below, is_mine)


def _is_built(path: Path) -> bool:
    """A build may carry a Markdown copy of each page, and a folder of Markdown a few pages of HTML."""
    suffixes = formats.SOURCES + built.SUFFIXES
    names = [name.lower() for name, _ in files.walk(path, [path], suffixes, Options())]
    html = sum(name.endswith(built.SUFFIXES) for name in names)
    return html + ("index.html" in names) > len(names) - html
