"""A folder of built HTML, whose paths are its URLs."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from chat.corpus.reading import files, pages, urls
from chat.corpus.reading.entries import PAGE_FAULTS, Entry, Found, Options, omitted
from chat.corpus.reading.generators import permalinks
from chat.corpus.reading.generators.site import name_of
from chat.corpus.reading.web_page import WebPage

SUFFIXES = (".html", ".htm")


class BuiltFolder:
    name = "built HTML"

    def __init__(self, folder: Path, options: Options, fallback_url: str) -> None:
        self.folder, self.options = folder, options
        self.base_url = options.base_url or self._stated_url() or fallback_url
        self.said: set[str] = set()

    def entries(self) -> Iterator[Entry]:
        for location, path in files.walk(self.folder, [self.folder], SUFFIXES, self.options):
            try:
                if name_of(PurePosixPath(location)) != "404":
                    yield self._entry(location, files.read(path))
            except PAGE_FAULTS as fault:
                yield omitted(location, fault)

    def _entry(self, location: str, content: bytes) -> Found:
        path = PurePosixPath(location)
        page = path.parent if path.stem == "index" else path.with_suffix("")
        values = {"path": str(page), "dir": str(page.parent), "name": page.name, "slug": page.name}
        pattern = self.options.url_pattern
        url = urls.join(self.base_url, permalinks.expand(pattern, values, None) if pattern else location)
        fingerprint = pages.fingerprint(content, url)
        return Found(
            location,
            url,
            fingerprint,
            lambda: WebPage(content, url).document(location, fingerprint, self.said),
        )

    def _stated_url(self) -> str:
        """Where the home page says that it is published."""
        try:
            stated = WebPage(files.read(self.folder / "index.html"), "").canonical()
        except PAGE_FAULTS:  # If there is one, it is reported when its turn comes.
            return ""
        return stated if urls.is_web(stated) else ""
