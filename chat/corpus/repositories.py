"""The addresses of git repositories, as owners write them and as they are kept."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from chat.corpus.errors import SourceError

PREFIX = "git+"
"""Every stored address starts with this, so none is taken for a site to crawl."""
_SCHEMES = ("https", "http", "ssh", "git", "file")
_SCP_STYLE = re.compile(r"([\w.-]+@[\w.-]+):(?!//)(.+)")
_ON_A_FORGE = re.compile(
    r"(https://(?:[^/]*@)?(?:github\.com|gitlab\.com|codeberg\.org|bitbucket\.org)/[^/#]+/[^/#]+?)(?:\.git)?"
    r"(?:(?:/-)?/tree/([^/#]+)/?([^#]*)|/?(#.*)?)"
)
_ENDS_IN_GIT = re.compile(r"(?i)https?://[^/#]+/[^#]*\.git/?(?:#.*)?")


@dataclass(frozen=True, slots=True)
class Repository:
    url: str
    """With no password or token."""
    ref: str = ""
    """A branch or tag. Empty for the default branch."""
    folder: str = ""
    login: str = field(default="", repr=False)
    """The `user:password` of the URL as it was given."""

    @property
    def location(self) -> str:
        part = f"#{self.ref}:{self.folder}".rstrip(":").rstrip("#")
        return f"{PREFIX}{self.url}{part}"

    @property
    def name(self) -> str:
        return PurePosixPath(urlsplit(self.url).path).name.removesuffix(".git")


def is_git(address: str) -> bool:
    if address.lower().startswith((PREFIX, "git://", "ssh://", "file://")):
        return True
    return any(form.fullmatch(address) for form in (_SCP_STYLE, _ON_A_FORGE, _ENDS_IN_GIT))


def parse(address: str) -> Repository:
    """Reads `URL#BRANCH:FOLDER`. Raises `SourceError`, which never repeats what may be a token."""
    url, _, part = _as_url(address.removeprefix(PREFIX)).partition("#")
    ref, _, folder = part.partition(":")
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in _SCHEMES and (parts.hostname or parts.scheme == "file") and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or parts.query or not parts.path.strip("/") or re.search(r"[\x00-\x20<>]", url):
        raise SourceError(
            "a git URL must look like https://example.com/team/docs.git#BRANCH:FOLDER, "
            "with any sign in its password percent-encoded"
        )
    if ".." in PurePosixPath(folder).parts:
        raise SourceError(f"the folder {folder!r} is outside the repository")
    login, _, host = parts.netloc.rpartition("@")
    if parts.scheme == "ssh":  # The user is part of the address, and a key does the rest.
        login, host = "", f"{parts.username}@{host}" if parts.username else host
    return Repository(f"{parts.scheme}://{host}{parts.path.rstrip('/')}", ref, folder.strip("/"), login)


def user_and_password(login: str) -> tuple[str | None, str | None]:
    user, _, password = login.partition(":")
    return (unquote(user), unquote(password)) if login else (None, None)


def _as_url(address: str) -> str:
    if page := _ON_A_FORGE.fullmatch(address):
        return f"{page[1]}.git" + (f"#{page[2]}:{unquote(page[3])}" if page[2] else page[4] or "")
    if scp := _SCP_STYLE.fullmatch(address):
        # Such a path starts at the user's home. On a forge, where everyone is `git`, that is the root.
        is_from_root = scp[2].startswith(("/", "~")) or scp[1].startswith("git@")
        return f"ssh://{scp[1]}/{'' if is_from_root else '~/'}{scp[2].lstrip('/')}"
    return address
