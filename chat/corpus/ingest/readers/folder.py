"""A folder of Markdown and other documents, at the URLs that its generator gives it."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path, PurePosixPath

from chat.corpus import urls
from chat.corpus.documents import Document
from chat.corpus.ingest.readers import (
    built,
    files,
    formats,
    front_matter,
    left_out,
    markdown,
    pages,
    snippets,
    variables,
)
from chat.corpus.ingest.readers.entries import (
    PAGE_FAULTS,
    Entry,
    Found,
    Omitted,
    Options,
    PageError,
    WithheldError,
    omitted,
)
from chat.corpus.ingest.readers.formats.parts import Place
from chat.corpus.ingest.readers.front_matter import Fields
from chat.corpus.ingest.readers.generators import permalinks
from chat.corpus.ingest.readers.generators.site import File, Plain, Route, Site, name_of
from chat.corpus.ingest.readers.included import IncludedFiles
from chat.corpus.ingest.readers.masthead import Masthead

_NOT_WRITTEN_BY_HAND = re.compile(r"(?:\A|/)(?:_\w+|build|dist|out|public|site|themes?|layouts?|templates?)/")
"""Where the HTML in a folder is a theme, or was made from the folder's other files."""


class MarkdownFolder:
    def __init__(
        self,
        folder: Path,
        site: Site,
        options: Options,
        fallback_url: str,
        is_mine: Callable[[Path], bool] = lambda path: True,
    ) -> None:
        """A folder that holds several sites has a reader for each, and `is_mine` divides it among them."""
        self.folder, self.site, self.options, self.name = folder, site, options, site.name
        self.top = site.root if site.root.is_relative_to(folder) else folder
        """The part of the site that is in the folder."""
        self.inner = PurePosixPath(self.top.relative_to(site.root))
        self.outer = f"{self.top.relative_to(folder).as_posix()}/".removeprefix("./")
        self.is_mine, self.tally = is_mine, left_out.Tally()
        self.prefix = urls.clean_path(site.folder_path(self.inner)).rstrip("/")
        """The folder's own path on the site."""
        root = urls.is_web(site.url) and urls.checked(site.url, "The site's URL")
        configured = root and urls.join(root, f"{site.base}/{self.prefix}")
        self.base_url = (options.base_url or configured or fallback_url).rstrip("/")
        self.identity = urls.site_path(self.base_url)

    def masthead(self) -> Masthead:
        return self.site.masthead() | Masthead(url=self._url("/"))

    def left_out(self) -> Iterable[Omitted]:
        return self.tally

    def entries(self) -> Iterator[Entry]:
        within = [*self.site.content(), *(self.site.root / name for name in self.site.static)]
        suffixes = formats.SUFFIXES + built.SUFFIXES * isinstance(self.site, Plain)
        for location, path in files.walk(
            self.folder, within, suffixes, self.options, self.tally, self.is_mine
        ):
            try:
                yield from self._entries(location, path)
            except PAGE_FAULTS as fault:
                yield omitted(location, fault)

    def _entries(self, location: str, path: Path) -> Iterator[Entry]:
        suffix, inner = formats.suffix_of(location), self._in_site(location)
        static = next((name for name in self.site.static if inner.is_relative_to(name)), None)
        if static is not None and suffix in formats.MARKDOWN:
            self.tally.add(location, left_out.OUTSIDE)
        elif static is not None:
            below = "/".join(inner.relative_to(static).parts) or inner.name  # Sphinx can name a single file.
            yield from self._copied(location, path, f"{self.site.static[static]}/{below}")
        elif suffix in built.SUFFIXES:
            yield from self._html(location, path)
        elif suffix not in self.site.rendered:
            yield from self._copied(location, path)
        elif suffix in formats.MARKDOWN and not self.site.project:
            included = IncludedFiles(self.folder)
            yield self._entry(location, path, included)
            yield from included.omissions(location)
        else:
            yield from self._rendered(location, path)

    def _in_site(self, location: str) -> PurePosixPath:
        return self.inner / location.removeprefix(self.outer)

    def _copied(self, location: str, path: Path, published: str = "") -> Iterator[Found]:
        """A file that is published as it is."""
        suffix = formats.suffix_of(location)
        if suffix in formats.DATA and not formats.describes_an_api(path):
            self.tally.add(location)
            return
        url = self._url(urls.clean_path(published or self.site.published_file(self._in_site(location))))
        yield from built.documents(location, url, Place(path, self.folder), self.tally)

    def _html(self, location: str, path: Path) -> Iterator[Found]:
        if _NOT_WRITTEN_BY_HAND.search(location) or left_out.is_generated(location, self.options):
            self.tally.add(location)
        elif any(path.with_suffix(suffix).exists() for suffix in self.site.rendered):
            self.tally.add(location, left_out.COPY)
        else:
            yield built.page(location, self._url(f"/{location}"), files.read_inside(self.folder, path), set())

    def _rendered(self, location: str, path: Path) -> Iterator[Found]:
        suffix = formats.suffix_of(location)
        content = files.read_inside(self.folder, path, formats.limit(suffix))
        for part in formats.parts_of(content, suffix, Place(path, self.folder, self.site.project)):
            file = File(self._in_site(location), part.fields, True, "")
            pages.check_public(file.fields)
            pages.check_due(file.fields, date := self.site.date(file))
            address = self._address(location, file, date)
            yield formats.page(part, pages.fingerprint(content), address, date, self.site.anchors)

    def _entry(self, location: str, path: Path, included: IncludedFiles) -> Found:
        content = files.read(path)
        fields, body = front_matter.split(files.decode(content))
        file = File(self._in_site(location), fields or Fields(), fields is not None, body)
        file = dataclasses.replace(file, fields=self.site.fields(file))
        pages.check_public(file.fields)
        date = self.site.date(file)
        pages.check_due(file.fields, date)
        address = self._address(location, file, date)
        authors = self.site.authors(file)
        body = snippets.expand(body, path, self.site, included)
        body = variables.filled(body, file.fields, self.site.settings, in_code=self.site.liquid)
        context = (address, date, authors, self.site.anchors.style, self.site.liquid)
        fingerprint = pages.fingerprint(content, *context, body != file.body and body)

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
            page = self.site.page_path(file.path)
            start = max(self.inner, self.site.pages_folder, key=lambda folder: len(folder.parts))
            is_index = page == file.path.parent
            values = permalinks.of_file(self.options.url_pattern, page.relative_to(start), is_index=is_index)
            values |= {"name": name, "slug": slug}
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
