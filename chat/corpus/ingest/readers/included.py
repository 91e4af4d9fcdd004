"""Opens the files that a page includes, and none outside its source."""

import os
from pathlib import Path

from chat.corpus.ingest.readers import files
from chat.corpus.ingest.readers.entries import MAX_PAGE_BYTES, Omitted, PageError, omitted

MAX_INCLUDES = 1000
"""For one page. With the limit on bytes, this ends files that include each other many times over."""


class IncludedFiles:
    """What one page has asked for. Put `texts` in its fingerprint, so that an edit to one is noticed."""

    def __init__(self, source: Path) -> None:
        self.source = source
        self.texts: list[str] = []
        self.refused: dict[str, str] = {}
        """Why each file that could not be included was not, by the name that the page gives it."""
        self._asked = self._size = 0

    def read(self, name: str, *folders: Path) -> tuple[Path, str] | None:
        """The path and text of the file of this name in the first of these folders that has one.

        None if it is refused. Raises `PageError` once the page has included too much.
        """
        if (path := self._find(name, *folders)) is None:
            return None
        try:
            content = files.read(path)
            self.texts.append(files.decode(content))
        except (PageError, OSError) as fault:
            self.refused[name] = omitted(name, fault).reason
            return None
        self._size += len(content)
        if self._size > MAX_PAGE_BYTES:
            raise PageError(f"includes more than the limit of {MAX_PAGE_BYTES:,} bytes")
        return path, self.texts[-1]

    def omissions(self, location: str) -> list[Omitted]:
        """For the owner. The page itself is indexed without them."""
        return [
            Omitted(f"{location} → {name[:200]}", f"not included: {why}")
            for name, why in self.refused.items()
        ]

    def _find(self, name: str, *folders: Path) -> Path | None:
        self._asked += 1
        if self._asked > MAX_INCLUDES:
            raise PageError(f"includes more than the limit of {MAX_INCLUDES:,} files")
        source, reason = self.source.resolve(), "no such file"
        for folder in folders:
            path = Path(os.path.realpath(folder / name))
            if not path.is_relative_to(source):
                reason = "outside the source: if it is in a folder above, ingest that folder"
            elif any(part.startswith(".") for part in path.relative_to(source).parts):
                reason = "a hidden file"  # Such as `.env` and `.git/config`, which hold secrets.
            elif path.is_file():
                return path
        self.refused[name] = reason
        return None
