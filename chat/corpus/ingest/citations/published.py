"""A site as its visitors get it, and the built folder that stands for it."""

import os
import re
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Protocol
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from chat.corpus import urls
from chat.corpus.ingest.readers import files, markup
from chat.corpus.ingest.readers.entries import PageError


class SpentError(Exception):
    """This check has had its share of time or requests."""


def letters(text: str) -> str:
    """What is left alike in a text's source and its rendering."""
    return re.sub(r"[\W_]+", "", text).casefold()


class Shown:
    """What is at an address. With no HTML, it is a file such as a PDF, which is not looked into."""

    def __init__(self, html: str | bytes | None) -> None:
        self.is_html, self.tree = html is not None, markup.parse(html or "")

    def has_title(self, title: str) -> bool:
        return bool(title) and any(title in letters(node.text()) for node in self.tree.css("title, h1"))

    @cached_property
    def text(self) -> str:
        self.tree.strip_tags(["script", "style"])
        return letters(self.tree.text())

    @cached_property
    def ids(self) -> set[str]:
        nodes = self.tree.css("[id], a[name]")
        return {node.attributes.get(name) or "" for node in nodes for name in ("id", "name")}

    def ids_of(self, heading: str) -> list[str]:
        """One for each heading that reads so, in order."""
        same = (node for node in self.tree.css("h1, h2, h3, h4, h5, h6") if letters(node.text()) == heading)
        return list(filter(None, map(_id, same)))


def _id(heading: LexborNode) -> str:
    """Themes put it on the heading, on a marker inside it, or on the section around it."""
    section = heading.parent if heading.parent and heading.parent.tag == "section" else None
    return next((node.id for node in (heading, heading.css_first("[id]"), section) if node and node.id), "")


class Published(Protocol):
    name: str
    version: str
    """Changes when the site does. Empty if that cannot be told."""

    def connected(self) -> AbstractContextManager[None]:
        """Raises `PageError` if the site is down."""

    def open(self, url: str) -> Shown | None:
        """None if there is no such page. Raises `PageError` if that cannot be told."""

    def listed(self) -> list[str]: ...


class Built:
    def __init__(self, folder: Path, home: str) -> None:
        self.folder, self.home, self.name = folder, home, str(folder)
        self.pages = [Path(top, n) for top, _, names in os.walk(folder) for n in names if n.endswith(".html")]
        self.version = f"{len(self.pages)} {max((p.lstat().st_mtime_ns for p in self.pages), default=0)}"

    def connected(self) -> AbstractContextManager[None]:
        return nullcontext()

    def open(self, url: str) -> Shown | None:
        url = url.partition("?")[0]  # As a host of files does.
        if not f"{url}/".startswith(self.home):
            raise PageError(f"it is not below {self.home}")
        path = urls.clean_path(unquote(url[len(self.home) :])).lstrip("/")
        # Hosts serve `/a` from `a.html`, but few of them `/a/`.
        spellings = (
            [f"{path}index.html"] if url.endswith("/") else [path, f"{path}.html", f"{path}/index.html"]
        )
        file = next(filter(Path.is_file, (self.folder / name.lstrip("/") for name in spellings)), None)
        return Shown(files.read(file) if file.suffix in (".html", ".htm") else None) if file else None

    def listed(self) -> list[str]:
        """The folder itself says more surely than its sitemap which pages there are."""
        return [urls.join(self.home, page.relative_to(self.folder).as_posix()) for page in self.pages]
