"""mdBook: an HTML file for each chapter that `SUMMARY.md` lists."""

import posixpath
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from markdown_it import MarkdownIt

from chat.corpus.ingest.readers.anchors import AnchorRule
from chat.corpus.ingest.readers.entries import WithheldError
from chat.corpus.ingest.readers.front_matter import Fields
from chat.corpus.ingest.readers.generators.site import File, Route, Site
from chat.corpus.ingest.readers.masthead import Masthead, stated_in


def _slug(text: str) -> str:
    return "".join("-" if c.isspace() else c for c in text.strip().lower() if c.isalnum() or c in "_-\t ")


class MdBook(Site):
    name = "mdBook"
    markers = ("book.toml",)

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        settings = self.config(*self.markers)
        self.book, html = settings.table("book"), settings.table("output").table("html")
        self.pages_folder = PurePosixPath(self.book.text("src") or "src")
        site_url, host = html.text("site-url"), html.text("cname")
        self.url, self.base = (site_url, "") if "://" in site_url else (host and f"https://{host}", site_url)
        self.anchors = AnchorRule(_slug, typographic=html.flag("smart-punctuation") is not False)
        output = settings.table("build").text("build-dir") or "book"
        self.builds = (output, f"{output}/html")  # The second is for a book with several outputs.
        self.chapters = _links(self.read(f"{self.pages_folder}/SUMMARY.md"))

    def masthead(self) -> Masthead:
        return stated_in(self.book)

    def fields(self, file: File) -> Fields:
        """A chapter with no heading of its own goes by its name in the summary."""
        name = self.chapters.get(str(file.path.relative_to(self.pages_folder)))
        has_title = file.body.lstrip().startswith("# ") or "\n# " in file.body
        return file.fields if has_title else file.fields.over(Fields({"title": name}))

    def route(self, file: File) -> Route:
        inner = file.path.relative_to(self.pages_folder)
        if str(inner) == "SUMMARY.md":
            raise WithheldError("a list of other pages")
        if str(inner) not in self.chapters:
            raise WithheldError("not listed in SUMMARY.md")
        page = inner.with_stem("index") if inner.stem.lower() == "readme" else inner
        return Route(str(page.with_suffix(".html")), locale=self.book.text("language"))

    def published_file(self, path: PurePosixPath) -> str:
        return str(path.relative_to(self.pages_folder))


def _links(summary: str) -> dict[str, str]:
    """The text of each link, by the file that it leads to."""
    chapters, target = {}, ""
    for token in (inner for block in MarkdownIt().parse(summary) for inner in block.children or ()):
        if token.type in ("link_open", "link_close"):
            target = posixpath.normpath(unquote(str(token.attrs.get("href", ""))))
            chapters[target] = ""
        elif target:
            chapters[target] += token.content
    return chapters
