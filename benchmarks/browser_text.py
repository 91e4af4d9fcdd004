"""Compares what is indexed from a site with the text that Chromium shows on its built pages.

    uv run python benchmarks/browser_text.py BUILD [--source FOLDER] [--pages 40] [--show]

Reads the built pages, or with --source their Markdown. Words are compared in order. A run of the browser's
words is lost if the index has nothing in its place, and garbled if it has the same letters cut into other
words, as when 10 and 6 become 106. A run that is only in another place, like a footnote, is neither.
Chromium may fetch only the build's own files, so whatever scripts from elsewhere would draw is not compared.
"""

import argparse
import difflib
import random
import re
import shutil
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from playwright.sync_api import Page, Route, sync_playwright
from selectolax.lexbor import LexborHTMLParser

from chat.corpus.documents import Document
from chat.corpus.ingest.readers import opening
from chat.corpus.ingest.readers.entries import PAGE_FAULTS, Found, Options

SITE = "http://site.test"
ARTICLES = [".vp-doc", ".sl-markdown-content", ".theme-doc-markdown", "article main", "article", "main"]
SHOWN_TEXT = """selectors => {
    const article = selectors.map(s => document.querySelector(s)).find(Boolean) || document.body;
    article.querySelectorAll("details").forEach(node => { node.removeAttribute("name"); node.open = true; });
    article.querySelectorAll("nav, footer, .sr-only").forEach(node => node.remove());
    article.querySelectorAll("sup, sub").forEach(node => { node.before(" "); node.after(" "); });
    return article.innerText;
}"""
WORD = re.compile(r"[⁰¹²³⁴-⁹]+|[₀-₉]+|[\u3400-\u9fff✓✔✅✗❌∞]|[^\W_⁰¹²³⁴-⁹₀-₉\u3400-\u9fff]+")


def words(text: str) -> list[str]:
    return [unicodedata.normalize("NFKC", word).lower() for word in WORD.findall(text)]


def indexed_words(document: Document) -> list[str]:
    """As a visitor would see them in a quotation."""
    render, parts, above = MarkdownIt("js-default").render, [document.title], ()
    for chunk in document.chunks:
        parts += [text for n, text in enumerate(chunk.headings) if chunk.headings[: n + 1] != above[: n + 1]]
        parts.append(LexborHTMLParser(render(chunk.text)).text())
        above = chunk.headings
    return words("\n".join(parts))


def differences(shown: list[str], indexed: list[str]) -> Iterator[tuple[str, list[str], list[str]]]:
    missing, spare = Counter(shown) - Counter(indexed), Counter(indexed) - Counter(shown)
    for change, a, b, c, d in difflib.SequenceMatcher(None, shown, indexed, autojunk=False).get_opcodes():
        if change == "replace" and "".join(shown[a:b]) == "".join(indexed[c:d]):
            yield "garbled", shown[a:b], indexed[c:d]
        elif change != "equal":
            yield "lost", taken(shown[a:b], missing), indexed[c:d]
            yield "added", taken(indexed[c:d], spare), shown[a:b]


def taken(run: list[str], left: Counter[str]) -> list[str]:
    found = []
    for word in run:
        left[word] -= 1
        found += [word] * (left[word] >= 0)
    return found


def built_file(build: Path, url: str) -> Path | None:
    path = unquote(urlsplit(url).path).lstrip("/")
    spellings = (build / path, build / path / "index.html", build / f"{path}.html")
    return next((file for file in spellings if url.startswith(SITE) and file.is_file()), None)


def documents(folder: Path, inside: list[str], build: Path, count: int) -> Iterator[Document]:
    reader = opening.open_folder(folder.resolve(), Options(base_url=SITE, include=tuple(inside)), SITE)
    found = [entry for entry in reader.entries() if isinstance(entry, Found) and built_file(build, entry.url)]
    for entry in random.Random(0).sample(found, min(count, len(found))):
        try:
            yield entry.read()
        except PAGE_FAULTS as fault:
            print(f"left out {entry.location}: {fault}")


def compare(page: Page, document: Document, *, show: bool) -> Counter[str]:
    page.goto(document.url)
    shown = words(page.evaluate(SHOWN_TEXT, [*ARTICLES, "[role=main]"]))
    counts = Counter(pages=1, words=len(shown))
    for kind, run, instead in differences(shown, indexed_words(document)):
        counts[kind] += len(run)
        if show and run:
            print(f"{kind} {document.location}: {' '.join(run)[:150]} [{' '.join(instead)[:60]}]")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("build", type=Path)
    parser.add_argument("--source", type=Path)
    parser.add_argument("--include", action="append", default=[], help="As for `askai ingest`.")
    parser.add_argument("--pages", type=int, default=40, help="How many to draw at random.")
    parser.add_argument("--show", action="store_true", help="Print each difference.")
    options = parser.parse_args()

    def serve(route: Route) -> None:
        file = route.request.resource_type != "image" and built_file(options.build, route.request.url)
        route.fulfill(path=file) if file else route.abort()

    total: Counter[str] = Counter()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.route("**/*", serve)
        for document in documents(
            options.source or options.build, options.include, options.build, options.pages
        ):
            total += compare(page, document, show=options.show)
        page.unroute_all(behavior="ignoreErrors")
    shares = (
        f"{total[k]:,} {k} ({total[k] / (total['words'] or 1):.2%})" for k in ("lost", "garbled", "added")
    )
    print(f"{total['pages']} pages, {total['words']:,} words: {', '.join(shares)}")


if __name__ == "__main__":
    main()
