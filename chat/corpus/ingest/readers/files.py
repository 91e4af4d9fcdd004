"""Finding and opening the files of a folder."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from chat.corpus.errors import SourceError
from chat.corpus.ingest.readers import left_out, visibility
from chat.corpus.ingest.readers.entries import MAX_PAGE_BYTES, Options, PageError
from chat.corpus.ingest.readers.left_out import Tally

_CLUTTER = (".git", ".DS_Store")
"""Nobody expects these to be read, so they are not reported."""


def walk(
    folder: Path,
    within: Sequence[Path],
    suffixes: tuple[str, ...],
    options: Options,
    tally: Tally | None = None,
    is_mine: Callable[[Path], bool] = lambda path: True,
) -> Iterator[tuple[str, Path]]:
    """Each file that is both in `folder` and `within` one of those folders, with its location in `folder`.

    The rest are added to `tally`, unless they are another reader's.
    """

    def stop(error: OSError) -> None:
        raise SourceError(f"cannot list {error.filename}: {error.strerror}")

    def is_taken(path: Path, location: str, reason: str) -> bool:
        reason = left_out.HIDDEN if path.name.startswith(".") or path.name == "node_modules" else reason
        if reason and tally is not None and is_mine(path) and not path.name.startswith(_CLUTTER):
            tally.add(location, reason)
        return not reason and is_mine(path)

    for parent, folders, names in os.walk(folder, onerror=stop):
        here = Path(parent)
        above = "".join(f"{part}/" for part in here.relative_to(folder).parts)
        folders[:] = [
            name
            for name in sorted(folders)
            if is_taken(here / name, _spelled(f"{above}{name}/"), _against_folder(here / name, within))
        ]
        is_within = any(here.is_relative_to(top) for top in within)
        for name in sorted(names):
            path, location = here / name, _spelled(above + name)
            if is_taken(path, location, _against_file(location, suffixes, options, is_within)):
                yield location, path


def _against_folder(path: Path, within: Sequence[Path]) -> str:
    if not any(path.is_relative_to(top) or top.is_relative_to(path) for top in within):
        return left_out.OUTSIDE
    return left_out.LINKED if path.is_symlink() else ""


def _against_file(location: str, suffixes: tuple[str, ...], options: Options, is_within: bool) -> str:
    if not options.admits(location):
        return left_out.EXCLUDED
    if not location.lower().endswith(suffixes):
        return left_out.reason_for(location)
    return "" if is_within else left_out.OUTSIDE


def _spelled(location: str) -> str:
    return os.fsencode(location).decode(errors="replace")


def read(path: Path, limit: int = MAX_PAGE_BYTES) -> bytes:
    if not path.is_file():
        raise PageError("not a regular file, or a broken link")
    if path.stat().st_size > limit:
        with path.open("rb") as file:
            raise _unreadable(file.read(MAX_PAGE_BYTES), f"larger than the limit of {limit:,} bytes")
    return path.read_bytes()


def read_inside(source: Path, path: Path, limit: int = MAX_PAGE_BYTES) -> bytes:
    if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(source):
        raise PageError("a link to a file outside the source: ingest a folder that holds both")
    return read(path, limit)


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
