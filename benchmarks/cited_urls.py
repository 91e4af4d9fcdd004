"""Checks every URL and anchor that Ask AI would cite from a site's source against the site's real build.

uv run python benchmarks/cited_urls.py SOURCE BUILD SITE_URL
"""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from chat.corpus.documents import Document
from chat.corpus.ingest.readers import opening
from chat.corpus.ingest.readers.entries import PAGE_FAULTS, Found, Omitted, Options


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()


def _near(node: LexborNode) -> str:
    """Themes put the id on the heading, on an empty marker inside it, or on the section around it."""
    holder = node if node.text() else node.parent or node
    heading = holder.css_first("h1, h2, h3, h4, h5, h6") if holder.tag == "section" else None
    return (heading or holder).text()


def faults(document: Document, build: Path, site_url: str) -> Iterator[str]:
    path = unquote(document.url.removeprefix(site_url)).lstrip("/")
    spellings = (build / path, build / path / "index.html", build / f"{path}.html")
    built = next((file for file in spellings if file.is_file()), None)
    if built is None:
        yield f"{document.url} was not built"
        return
    page = LexborHTMLParser(built.read_bytes())
    by_id = {node.attributes["id"]: node for node in page.css("[id]")}
    for anchor, heading in {c.anchor: c.headings for c in document.chunks if c.anchor}.items():
        if (node := by_id.get(unquote(anchor))) is None:
            yield f"{document.url}#{anchor} does not exist"
        elif heading and not any(letters(text) in letters(_near(node)) for text in heading):
            yield f"{document.url}#{anchor} is {node.text()!r}, not {heading[-1]!r}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("build", type=Path)
    parser.add_argument("site_url")
    arguments = parser.parse_args()
    site_url = arguments.site_url.rstrip("/")
    reader = opening.open_folder(arguments.source.resolve(), Options(), site_url)
    pages = anchors = wrong = 0
    for entry in reader.entries():
        if isinstance(entry, Omitted):
            print(f"left out {entry.location}: {entry.reason}")
        elif isinstance(entry, Found):
            try:
                document = entry.read()
            except PAGE_FAULTS as fault:
                print(f"left out {entry.location}: {fault}")
                continue
            pages += 1
            anchors += len({chunk.anchor for chunk in document.chunks} - {""})
            for problem in faults(document, arguments.build, site_url):
                wrong += 1
                print(f"WRONG {entry.location}: {problem}")
    print(f"{reader.name}: {pages} pages, {anchors} anchors, {wrong} wrong")
    sys.exit(1 if wrong or not pages else 0)


if __name__ == "__main__":
    main()
