"""A folder of Markdown, at the URLs that its generator gives it."""

import dataclasses
import os
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path, PurePosixPath

from chat.corpus.documents import Document
from chat.corpus.reading import chunker, files, front_matter, markdown, pages, urls
from chat.corpus.reading.entries import PAGE_FAULTS, Entry, Found, Options, fingerprint, omitted
from chat.corpus.reading.front_matter import Fields
from chat.corpus.reading.generators.site import File, Route, Site, expand, name_of

SUFFIXES = (".md", ".markdown", ".mdx")


class MarkdownFolder:
    def __init__(self, folder: Path, site: Site, options: Options, fallback_url: str) -> None:
        self.folder, self.site, self.options = folder, site, options
        self.name = site.name
        self.prefix = _clean(site.folder_path(PurePosixPath(folder.relative_to(site.root)))).rstrip("/")
        """The folder's own path on the site."""
        site_url = urls.join(site.url, self.prefix) if urls.is_web(site.url) else ""
        self.base_url = (options.base_url or site_url or fallback_url).rstrip("/")
        self.is_published = bool(options.base_url or site_url)

    def entries(self) -> Iterator[Entry]:
        tops = (
            [self.folder]
            if self.site.root != self.folder
            and any(self.folder.is_relative_to(c) for c in self.site.content())
            else [c for c in self.site.content() if c.is_relative_to(self.folder) and c.is_dir()]
        )
        for location, path in files.walk(self.folder, tops, SUFFIXES, self.options):
            try:
                yield self._entry(location, path)
            except PAGE_FAULTS as fault:
                yield omitted(location, fault)

    def _entry(self, location: str, path: Path) -> Found:
        content = files.read(path)
        fields, body = front_matter.split(files.decode(content))
        file = File(PurePosixPath(path.relative_to(self.site.root)), fields or Fields(), fields is not None)
        file = dataclasses.replace(file, fields=self.site.fields(file))
        route, date = self.site.route(file), self.site.date(file)
        pages.check_published(file.fields, date)
        address = self._address(location, file, route, date)
        mdx = self.site.all_mdx or path.suffix == ".mdx"
        mark = fingerprint(content, address, date, self.site.name, chunker.PASSAGE_SIZE)

        def read() -> Document:
            blocks = list(self.site.anchors.apply(markdown.blocks(body, mdx=mdx)))
            return pages.document(address, file.fields, date, blocks, mark)

        return Found(location, address.url, mark, read)

    def _address(self, location: str, file: File, route: Route, date: datetime | None) -> pages.Address:
        name = name_of(
            PurePosixPath(self.folder.name, location) if "/" in location else PurePosixPath(location)
        )
        slug = file.fields.text("slug").strip("/").rpartition("/")[2] or name
        if pattern := self.options.url_pattern:
            page = self.site.page_path(file.path).relative_to(self.folder.relative_to(self.site.root))
            values = {"path": str(page), "dir": str(page.parent), "name": name, "slug": slug}
            url = urls.join(
                self.base_url,
                _clean(expand(pattern, values | {"lang": file.fields.text("lang", "language")}, date)),
            )
        else:
            url = self._url(_clean(route.path))
        identity = route.identity or PurePosixPath(location).with_suffix("")
        return pages.Address(location, url, slug, f"{urls.site_path(self.base_url)}/{identity}", route.locale)

    def _url(self, path: str) -> str:
        """A permalink may put a page outside its folder's own URL."""
        if f"{path}/".startswith(f"{self.prefix}/"):
            return urls.join(self.base_url, path.removeprefix(self.prefix))
        return urls.join(self.base_url.removesuffix(urls.quote(self.prefix)), path)


def _clean(path: str) -> str:
    """With a leading slash, and no empty or dot segments."""
    return re.sub("/+", "/", os.path.normpath(f"/{path}") + "/" * path.endswith("/"))
