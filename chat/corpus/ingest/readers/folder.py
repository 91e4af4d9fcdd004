"""A folder of Markdown, at the URLs that its generator gives it."""

import dataclasses
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path, PurePosixPath

from chat.corpus import urls
from chat.corpus.documents import Document
from chat.corpus.ingest.readers import files, front_matter, markdown, pages, snippets
from chat.corpus.ingest.readers.entries import (
    PAGE_FAULTS,
    Entry,
    Found,
    Options,
    PageError,
    WithheldError,
    omitted,
)
from chat.corpus.ingest.readers.front_matter import Fields
from chat.corpus.ingest.readers.generators import permalinks
from chat.corpus.ingest.readers.generators.site import File, Route, Site, name_of
from chat.corpus.ingest.readers.included import IncludedFiles
from chat.corpus.ingest.readers.masthead import Masthead

SUFFIXES = (".md", ".markdown", ".mdx")


class MarkdownFolder:
    def __init__(self, folder: Path, site: Site, options: Options, fallback_url: str) -> None:
        self.folder, self.site, self.options, self.name = folder, site, options, site.name
        self.inner = PurePosixPath(folder.relative_to(site.root))
        self.prefix = urls.clean_path(site.folder_path(self.inner)).rstrip("/")
        """The folder's own path on the site."""
        root = urls.is_web(site.url) and urls.checked(site.url, "The site's URL")
        configured = root and urls.join(root, f"{site.base}/{self.prefix}")
        self.base_url = (options.base_url or configured or fallback_url).rstrip("/")
        self.identity = urls.site_path(self.base_url)

    def masthead(self) -> Masthead:
        return self.site.masthead() | Masthead(url=self._url("/"))

    def entries(self) -> Iterator[Entry]:
        for location, path in files.walk(self.folder, self.site.content(), SUFFIXES, self.options):
            included = IncludedFiles(self.folder)
            try:
                yield self._entry(location, path, included)
                yield from included.omissions(location)
            except PAGE_FAULTS as fault:
                yield omitted(location, fault)

    def _entry(self, location: str, path: Path, included: IncludedFiles) -> Found:
        content = files.read(path)
        fields, body = front_matter.split(files.decode(content))
        file = File(self.inner / location, fields or Fields(), fields is not None, body)
        file = dataclasses.replace(file, fields=self.site.fields(file))
        pages.check_public(file.fields)
        date = self.site.date(file)
        pages.check_due(file.fields, date)
        address = self._address(location, file, date)
        authors = self.site.authors(file)
        body = snippets.expand(body, path, self.site, included)
        context = (address, date, authors, self.site.anchors.style, self.site.liquid, included.texts)
        fingerprint = pages.fingerprint(content, *context)

        def read() -> Document:
            is_mdx = self.site.all_mdx or path.suffix == ".mdx"
            blocks = markdown.blocks(body, mdx=is_mdx, liquid=self.site.liquid)
            signed = Fields({"authors": authors}).over(file.fields)
            return pages.document(address, signed, date, self.site.anchors.apply(blocks), fingerprint)

        return Found(location, address.url, fingerprint, read)

    def _address(self, location: str, file: File, date: datetime | None) -> pages.Address:
        name = name_of(PurePosixPath(location))
        slug = file.fields.text("slug").strip("/").rpartition("/")[2] or name
        route = self._route(file)
        if self.options.url_pattern:
            page = self.site.page_path(file.path).relative_to(self.inner)
            values = {"path": str(page), "dir": str(page.parent), "name": name, "slug": slug}
            values |= {"lang": file.fields.text("lang", "language"), "category": file.fields.text("category")}
            url = urls.join(self.base_url, permalinks.expand(self.options.url_pattern, values, date))
        elif route.is_known or (self.prefix and self.options.base_url):
            url = self._url(urls.clean_path(route.path))
        else:
            raise WithheldError(
                "no page is seen to publish it: if one does, ingest its folder with --base-url"
            )
        identity = route.identity or PurePosixPath(location).with_suffix("")
        return pages.Address(location, url, slug, f"{self.identity}/{identity}", route.locale)

    def _route(self, file: File) -> Route:
        try:
            return self.site.route(file)
        except PageError:
            if not self.options.url_pattern:
                raise
            return Route("")  # The site's own pattern cannot be followed, and the owner has given another.

    def _url(self, path: str) -> str:
        if self.prefix and f"{path}/".startswith(f"{self.prefix}/"):
            return urls.join(self.base_url, path.removeprefix(self.prefix))
        if self.inner.name and self.options.base_url:
            # A permalink has moved the page, and the base URL may name the folder's old place or its new one.
            for folder in (self.prefix, *map(str, PurePosixPath(path).parents)):
                if folder.strip("/") and self.base_url.endswith(tail := urls.quoted(folder)):
                    return urls.join(self.base_url.removesuffix(tail), path)
        return urls.join(self.base_url.removesuffix(urls.quoted(self.prefix)), path)
