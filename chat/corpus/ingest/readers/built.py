"""A folder of built HTML, whose paths are its URLs."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from chat.corpus import urls
from chat.corpus.ingest.readers import files, pages
from chat.corpus.ingest.readers.entries import PAGE_FAULTS, Entry, Found, Options, omitted
from chat.corpus.ingest.readers.generators import permalinks
from chat.corpus.ingest.readers.generators.site import name_of
from chat.corpus.ingest.readers.masthead import Masthead
from chat.corpus.ingest.readers.web_page import WebPage

SUFFIXES = (".html", ".htm")


class BuiltFolder:
    name = "built HTML"

    def __init__(self, folder: Path, options: Options, fallback_url: str) -> None:
        self.folder, self.options = folder, options
        try:
            home = WebPage(files.read(folder / "index.html"), "")
        except PAGE_FAULTS:  # If there is one, it is reported when its turn comes.
            home = WebPage("", "")
        stated = home.canonical()
        self.base_url = options.base_url or (stated if urls.is_web(stated) else fallback_url)
        self.said = set(home.about().values())
        self.stated = home.masthead()

    def masthead(self) -> Masthead:
        return Masthead(url=self.base_url) | self.stated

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
