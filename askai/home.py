"""The data folder, and the small files in it that settings are read from."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs
from django.core.exceptions import ImproperlyConfigured

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 4321
DEFAULT_URL = f"http://{DEFAULT_HOST}:{DEFAULT_PORT}"
_ADVICE = "Set ASKAI_HOME to a folder of your own."


def folder() -> Path:
    path = Path(os.environ.get("ASKAI_HOME") or platformdirs.user_data_dir("askai")).expanduser().resolve()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot make the data folder {path}: {error.strerror}. {_ADVICE}"
        ) from None
    if not os.access(path, os.W_OK):
        raise ImproperlyConfigured(f"Cannot write to the data folder {path}. {_ADVICE}")
    return path


def secret_key() -> str:
    path = folder() / "secret_key"
    if not path.exists():
        # Linked into place, so that commands which start together all read the same, whole key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            print(secrets.token_urlsafe(50), file=draft, flush=True)
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()


def bound_url() -> str:
    """Where the server was last started, so that other commands make the same links."""
    path = folder() / "address"
    return path.read_text() if path.exists() else DEFAULT_URL


def write(name: str, text: str) -> None:
    """Replace a private file in one step."""
    with tempfile.NamedTemporaryFile("w", dir=folder(), delete=False) as draft:
        draft.write(text)
    Path(draft.name).replace(folder() / name)
