"""What the reader of any one format is given, and what it hands back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from chat.corpus.ingest.readers.blocks import Block
from chat.corpus.ingest.readers.front_matter import Fields


@dataclass(frozen=True, slots=True)
class Project:
    """What a Sphinx project's settings add to each of its pages."""

    root: Path = field(default=Path(), repr=False)
    prolog: str = ""
    epilog: str = ""
    myst_extensions: tuple[str, ...] = ()
    substitutions: Mapping[str, str] = field(default_factory=dict)
    captions: Mapping[str, str] = field(default_factory=dict)
    """How each role of `extlinks` shows its text, which stands for `%s`."""
    titles: Callable[[], Mapping[str, str]] = field(default=dict, repr=False)
    """Of each labelled section by its label, and of each page by its path from `/`. Costly the first time."""


@dataclass(frozen=True, slots=True)
class Place:
    """Where a file is on disk. One that was downloaded has no place, and can include no other."""

    path: Path
    source: Path
    project: Project | None = None


@dataclass(frozen=True, slots=True)
class Body:
    blocks: Sequence[Block]
    fields: Fields = field(default_factory=Fields)
    """Those that are known only once the page has been read."""
    unread: Sequence[str] = ()
    """What the page has that could not be read, each with what to do about it."""


@dataclass(frozen=True, slots=True)
class Part:
    """One page of a file. Only an API's description has more than one."""

    read: Callable[[], Body]
    fields: Fields = field(default_factory=Fields)
    operation: str = ""
    context: str = ""
    """A digest of all but the file's own bytes that decides how it reads."""
