"""What is slow to make and the same for every site, kept in the user's cache folder."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock


class UnwritableError(OSError):
    """The cache folder cannot take something that it lacks."""


def built(name: str, build: Callable[[Path], None]) -> Path:
    """The folder of this name. If it is missing, one process builds it while the others wait."""
    folder = platformdirs.user_cache_path("askai") / name
    if not os.path.exists(folder):  # noqa: PTH110  (Path.exists raises if the cache folder may not be entered)
        _make_writable(folder.parent)
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                staging = Path(f"{folder}.partial")
                shutil.rmtree(staging, ignore_errors=True)
                staging.mkdir()
                build(staging)
                staging.rename(folder)
    return folder


def _make_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UnwritableError(
            f"Cannot write to the cache folder {folder}: {error.strerror}."
            " Make it writable, or set XDG_CACHE_HOME to a folder that is."
        ) from None
