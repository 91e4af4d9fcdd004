"""What a reader reports as it goes through a source."""

import enum
import fnmatch
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from chat.corpus.documents import Document

MAX_PAGE_BYTES = 5_000_000
"""Several times a long book's chapter with its markup. What is larger is data, not an article."""


class PageError(Exception):
    """One page cannot be read."""


class DoubtError(PageError):
    """One page cannot be read, in a way that leaves it unclear whether it may be shown."""


class WithheldError(Exception):
    """A page is not for visitors, or has nothing for them. The message is the reason."""


@dataclass(frozen=True, slots=True)
class Found:
    location: str
    url: str
    fingerprint: str
    read: Callable[[], Document]
    """The costly part, which an unchanged page is spared. Raises `PageError` or `WithheldError`."""
    unread: list[str] = field(default_factory=list)
    """What `read` had to leave out of the page, once it has run."""


class Kind(enum.Enum):
    WITHHELD = enum.auto()
    """It is there, but is a draft or the like."""
    ABSENT = enum.auto()
    """There is no page at this location."""
    ERROR = enum.auto()
    """It could not be read this time."""
    DOUBTFUL = enum.auto()
    """It may have been withdrawn, so it is not shown, and its owner is told."""
    REFUSED = enum.auto()
    """The same, unless every page is refused: then it is the crawler that is being turned away."""
    UNREAD = enum.auto()
    """It is not a page, but a file that no reader takes, or a part of a page that is otherwise indexed."""


@dataclass(frozen=True, slots=True)
class Omitted:
    location: str
    reason: str
    kind: Kind = Kind.WITHHELD
    count: int = 1
    """Of the files that this one stands for."""

    @property
    def label(self) -> str:
        return self.location + f" and {self.count - 1:,} more like it" * (self.count > 1)

    @property
    def is_error(self) -> bool:
        return self.kind not in (Kind.WITHHELD, Kind.ABSENT, Kind.UNREAD)


@dataclass(frozen=True, slots=True)
class Gap:
    """Part of the source was out of reach, so a page's absence does not show that it was deleted."""

    reason: str


Entry = Found | Omitted | Gap


@dataclass(frozen=True, slots=True)
class Options:
    base_url: str = ""
    url_pattern: str = ""
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    guarded: bool = False
    """Whether it is kept out of the server's own network."""

    def admits(self, path: str) -> bool:
        return (not self.include or matches(path, self.include)) and not self.excludes(path)

    def excludes(self, path: str) -> bool:
        return matches(path, self.exclude)


def matches(path: str, globs: tuple[str, ...]) -> bool:
    """Whether a glob names the path, or a folder above it. One with no slash may do so at any depth."""
    for glob in globs:
        pattern = glob.removeprefix("./").removesuffix("/**").strip("/")
        pattern = pattern if "/" in glob.rstrip("/") else f"**/{pattern}"
        spellings = {f"/{pattern}/*", f"/{pattern}/*".replace("/**/", "/")}  # `**` may stand for no folder.
        if any(fnmatch.fnmatchcase(f"/{path.strip('/')}/", spelling) for spelling in spellings):
            return True
    return False


IN_PART = "indexed, but "


def unread_parts(page: Found) -> list[Omitted]:
    return [Omitted(page.location, IN_PART + what, Kind.UNREAD) for what in page.unread]


def omitted(location: str, cause: Exception) -> Omitted:
    if isinstance(cause, RecursionError):
        return Omitted(location, "nested too deeply", Kind.ERROR)
    if isinstance(cause, DoubtError):
        return Omitted(location, str(cause), Kind.DOUBTFUL)
    reason = cause.strerror if isinstance(cause, OSError) and cause.strerror else str(cause)
    return Omitted(location, reason, Kind.WITHHELD if isinstance(cause, WithheldError) else Kind.ERROR)


PAGE_FAULTS = (PageError, WithheldError, OSError, RecursionError, ValueError, OverflowError, re.error)
"""What leaves one page out while the rest go on."""
