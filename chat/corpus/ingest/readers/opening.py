"""Chooses how a source is read."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Protocol

from chat.corpus.errors import SourceError
from chat.corpus.ingest.readers import built, files, folder, generators
from chat.corpus.ingest.readers.entries import Entry, Options
from chat.corpus.ingest.readers.generators.site import Site
from chat.corpus.ingest.readers.masthead import Masthead


class Reader(Protocol):
    name: str
    """The kind of site."""

    def entries(self) -> Iterator[Entry]: ...

    def masthead(self) -> Masthead | None:
        """Asked for after the entries. None if it could not be read this time."""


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
    is_generators_root = site.root == path and type(site) is not Site
    if not is_generators_root and _is_built(path):
        return built.BuiltFolder(path, options, fallback_url)
    return folder.MarkdownFolder(path, site, options, fallback_url)


def _is_built(path: Path) -> bool:
    """A build may carry a Markdown copy of each page, and a folder of Markdown a few pages of HTML."""
    names = [
        name.lower() for name, _ in files.walk(path, [path], folder.SUFFIXES + built.SUFFIXES, Options())
    ]
    html = sum(name.endswith(built.SUFFIXES) for name in names)
    return html + ("index.html" in names) > len(names) - html
