"""Chooses how a source is read."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from chat.corpus.reading import generators
from chat.corpus.reading.entries import Entry, Options, SourceError
from chat.corpus.reading.folder import MarkdownFolder


class Reader(Protocol):
    name: str
    """The kind of site."""
    base_url: str

    def entries(self) -> Iterator[Entry]: ...


def open_folder(folder: Path, options: Options, fallback_url: str) -> Reader:
    """`fallback_url` serves if neither the options nor the site itself say where it is published."""
    if not folder.is_dir():
        raise SourceError(f"{folder} is not a folder" if folder.exists() else f"{folder} does not exist")
    return MarkdownFolder(folder, generators.site_of(folder), options, fallback_url)
