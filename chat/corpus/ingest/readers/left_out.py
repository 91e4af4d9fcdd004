"""The files that no reader takes: counted by kind, each kind with what its owner can do about it."""

import dataclasses
import re
from collections.abc import Container, Iterable, Iterator
from pathlib import PurePosixPath

from chat.corpus import urls
from chat.corpus.ingest.readers.entries import Kind, Omitted, Options, matches

_DOCUMENTS = {
    "office documents are not read: save them as PDF": "doc docx odt rtf pages ppt pptx odp key epub",
    "spreadsheets are not read: put what matters in a Markdown table": "csv tsv xls xlsx ods numbers",
    "plain text is not read: rename it to .md, or .rst": "txt text",
    "this markup is not read: index the built site, or convert it to Markdown": (
        "adoc asciidoc org tex textile qmd rmd mdoc wiki dita typ rest mkd mdown"
    ),
}
_ASSETS = {
    "pictures, sound and video are not read: put what they say in a page": (
        "png jpg jpeg gif svg webp avif ico bmp tif tiff heic mp3 wav ogg m4a mp4 mov webm"
    ),
    "archives are not opened: unpack what should be indexed": "zip gz tgz tar bz2 xz 7z rar",
    "HTML among a site's sources is taken for a template: index the built site to have it": "html htm",
    "submodules are not fetched: add each as a source of its own": "submodule",
}
_REASONS = {f".{suffix}": why for why, listed in (_DOCUMENTS | _ASSETS).items() for suffix in listed.split()}
OTHER = "code, data and settings are not pages: include in a page what readers should see"
HIDDEN = "hidden, or among installed packages: move what should be indexed"
LINKED = "a link to a folder is not followed: add that folder as a source"
EXCLUDED = "left out by --include or --exclude"
OUTSIDE = "outside the folders that the site's pages come from: add them as a source of their own"
BEYOND = "not below the URL that the crawl started from: add it as a source"
COPY = "the same page is read from another file"
GENERATED = "generated indexes and source listings repeat other pages: name them in --include to have them"

_GENERATED = re.compile(
    r"(?:\A|/)(?:_modules/|_sources/|(?:genindex(?:-[^/]+)?|\w+-modindex)(?:\.html|/|\Z))"
)
_PARTICULARS = re.compile(r" (?:as|to|of|until|on) (?:http|\d{4}-).*| \(pages? [^()]*\)\Z")
"""The URL, date or page numbers in which two reasons of one kind differ."""
_EXAMPLES = 3


def reason_for(name: str) -> str:
    return _REASONS.get(PurePosixPath(name).suffix.lower(), OTHER)


def is_generated(path: str, options: Options) -> bool:
    """One of Sphinx's own pages, unless a glob asks for it by name."""
    if not _GENERATED.search(path):
        return False
    return not matches(path, tuple(g for g in options.include if re.search("_modules|_sources|index", g)))


def against_link(url: str, options: Options, met: Container[str], *, is_below: bool) -> str:
    """Why a crawl does not fetch a file that it finds a link to, if it does not. It has `met` those URLs."""
    suffix = _suffix(url)
    if not is_below:
        return BEYOND * (suffix in (".pdf", ".ipynb"))
    if is_generated(urls.path_of(url), options):
        return GENERATED
    if suffix in (".md", ".mdx", ".rst", ".ipynb") and any(twin in met for twin in html_twins(url)):
        return COPY
    return (
        ""
        if suffix in (".html", ".htm")
        else _REASONS.get(suffix, OTHER * (suffix in (".css", ".xml", ".rss")))
    )


def html_twins(path: str) -> set[str]:
    """Where the HTML would be that was made from this file, or that this file is a copy of."""
    stem = path.rpartition(".")[0]
    return {stem, f"{stem}.html", f"{stem}/", f"{stem}/index.html", re.sub(r"index(?:\.html)?\Z", "", stem)}


class Tally:
    def __init__(self) -> None:
        self.kinds: dict[tuple[str, str], Omitted] = {}

    def add(self, location: str, reason: str = "") -> None:
        """Documents are listed one by one. The rest may be thousands, so the first stands for all."""
        reason = reason or reason_for(location)
        key = reason, location if reason in _DOCUMENTS else _suffix(location)
        first = self.kinds.get(key) or Omitted(location, reason, Kind.UNREAD, count=0)
        self.kinds[key] = dataclasses.replace(first, count=first.count + 1)

    def __iter__(self) -> Iterator[Omitted]:
        return iter(self.kinds.values())


def summary(omitted: Iterable[Omitted]) -> Iterator[str]:
    """A line for each reason, with how many files it applies to, and the first of them."""
    groups: dict[str, list[Omitted]] = {}
    for entry in omitted:
        groups.setdefault(_PARTICULARS.sub("", entry.reason), []).append(entry)
    for gist, group in sorted(groups.items(), key=lambda item: item[1][0].kind is Kind.UNREAD):
        total, shown = sum(entry.count for entry in group), group[:_EXAMPLES]
        names = ", ".join(entry.location for entry in shown)
        if more := total - len(shown):
            kinds = sorted({_suffix(entry.location) for entry in group} - {""})
            names += f" and {more:,} more" + f" ({', '.join(kinds)})" * (len(kinds) > 1)
        yield f"{total:,} × {group[0].reason if len(group) == 1 else gist} — {names}"


def _suffix(location: str) -> str:
    path = urls.path_of(location) if urls.is_web(location) else location
    return "" if path.endswith("/") else PurePosixPath(path).suffix.lower()
