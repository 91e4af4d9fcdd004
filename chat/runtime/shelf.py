"""What is slow to make and the same for every site, kept in the user's cache folder."""

import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock


def built(name: str, build: Callable[[Path], None]) -> Path:
    """The folder of this name. If it is missing, one process builds it while the others wait."""
    folder = platformdirs.user_cache_path("askai") / name
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                staging = Path(f"{folder}.partial")
                shutil.rmtree(staging, ignore_errors=True)
                staging.mkdir()
                build(staging)
                staging.rename(folder)
    return folder
