"""Finding and opening the files of a folder."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from chat.corpus.errors import SourceError
from chat.corpus.ingest.readers import visibility
from chat.corpus.ingest.readers.entries import MAX_PAGE_BYTES, Options, PageError


def walk(
    folder: Path, within: Sequence[Path], suffixes: tuple[str, ...], options: Options
) -> Iterator[tuple[str, Path]]:
    """Each file that is both in `folder` and `within` one of those folders, with its location in `folder`."""

    def stop(error: OSError) -> None:
        raise SourceError(f"cannot list {error.filename}: {error.strerror}")

    def is_wanted(path: Path) -> bool:
        is_hidden = path.name.startswith(".") or path.name == "node_modules"
        return not is_hidden and any(path.is_relative_to(top) or top.is_relative_to(path) for top in within)

    for parent, folders, names in os.walk(folder, onerror=stop):
        folders[:] = sorted(name for name in folders if is_wanted(Path(parent, name)))
        if not any(Path(parent).is_relative_to(top) for top in within):
            continue
        above = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        for name in sorted(names):
            location = os.fsencode(above + name).decode(errors="replace")
            if name.lower().endswith(suffixes) and not name.startswith(".") and options.admits(location):
                yield location, Path(parent, name)


def read(path: Path) -> bytes:
    if not path.is_file():
        raise PageError("not a regular file, or a broken link")
    if path.stat().st_size > MAX_PAGE_BYTES:
        with path.open("rb") as file:
            raise _unreadable(file.read(MAX_PAGE_BYTES), f"larger than the limit of {MAX_PAGE_BYTES:,} bytes")
    return path.read_bytes()


def decode(content: bytes) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise _unreadable(content, f"not UTF-8 (at byte {error.start}): save it as UTF-8") from None
    if "\0" in text:
        raise _unreadable(content, "has NUL bytes, so it is not text: save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _unreadable(content: bytes, trouble: str) -> PageError:
    """In any encoding, the names in front matter are ASCII, so a draft can still be told."""
    visibility.check_opening(content.translate(None, b"\0\r").decode("ascii", "ignore"), trouble)
    return PageError(trouble)
