"""A folder of built HTML, whose paths are its URLs."""

from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from chat.corpus import urls
from chat.corpus.ingest.readers import files, formats, left_out, pages
from chat.corpus.ingest.readers.entries import PAGE_FAULTS, Entry, Found, Omitted, Options, omitted
from chat.corpus.ingest.readers.formats.parts import Place
from chat.corpus.ingest.readers.generators import permalinks
from chat.corpus.ingest.readers.generators.site import name_of
from chat.corpus.ingest.readers.masthead import Masthead
from chat.corpus.ingest.readers.web_page import WebPage

SUFFIXES = (".html", ".htm")


class BuiltFolder:
    name = "built HTML"

    def __init__(self, folder: Path, options: Options, fallback_url: str) -> None:
        self.folder, self.options, self.tally = folder, options, left_out.Tally()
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

    def left_out(self) -> Iterable[Omitted]:
        return self.tally

    def entries(self) -> Iterator[Entry]:
        listed = files.walk(self.folder, [self.folder], SUFFIXES + formats.SUFFIXES, self.options, self.tally)
        for location, path in listed:
            try:
                yield from self._entries(location, path)
            except PAGE_FAULTS as fault:
                yield omitted(location, fault)

    def _entries(self, location: str, path: Path) -> Iterator[Found]:
        suffix = formats.suffix_of(location)
        twins = (self.folder / twin for twin in left_out.html_twins(location) if twin.endswith(".html"))
        if left_out.is_generated(location, self.options):
            self.tally.add(location, left_out.GENERATED)
        elif suffix in SUFFIXES:
            if name_of(PurePosixPath(location)) != "404":
                yield page(location, self._url(location), files.read(path), self.said)
        elif suffix in formats.SOURCES and any(map(Path.exists, twins)):
            self.tally.add(location, left_out.COPY)
        elif suffix in formats.DATA and not formats.describes_an_api(path):
            self.tally.add(location)
        else:
            url = urls.join(self.base_url, location)
            yield from documents(location, url, Place(path, self.folder), self.tally)

    def _url(self, location: str) -> str:
        if not (pattern := self.options.url_pattern):
            return urls.join(self.base_url, location)
        path = PurePosixPath(location)
        own = path.parent if path.stem == "index" else path.with_suffix("")
        values = permalinks.of_file(pattern, own, is_index=path.stem == "index")
        values |= dict.fromkeys(("name", "slug"), own.name or "index" * ("}." in pattern))
        return urls.join(self.base_url, permalinks.expand(pattern, values, None))


def page(location: str, url: str, content: bytes, said: set[str]) -> Found:
    fingerprint = pages.fingerprint(content, url)
    return Found(
        location, url, fingerprint, lambda: WebPage(content, url).document(location, fingerprint, said)
    )


def documents(location: str, url: str, place: Place, tally: left_out.Tally) -> list[Found]:
    """The pages of a PDF or the like."""
    suffix = formats.suffix_of(location)
    if suffix == ".json" and formats.describes_an_api(place.path.with_suffix(".yaml")):
        tally.add(location, left_out.COPY)
        return []
    found = formats.pages_in(
        files.read_inside(place.source, place.path, formats.limit(suffix)), suffix, location, url, place
    )
    if not found:
        tally.add(location)
    return found
