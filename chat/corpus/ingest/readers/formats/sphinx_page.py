"""One page of reStructuredText or MyST on its way through docutils, which is left no file or URL to open."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from chat.corpus.ingest.readers import pages
from chat.corpus.ingest.readers.entries import MAX_PAGE_BYTES, PageError
from chat.corpus.ingest.readers.formats.parts import Place, Project
from chat.corpus.ingest.readers.included import MAX_INCLUDES, IncludedFiles

_FILE_NAMES = re.compile(
    r"(?:\.\. +(include|mdinclude|literalinclude) ?::|\{(include|literalinclude)\}|:file:(?!`))[ \t]+(\S.*)"
)


@dataclass(slots=True)
class SphinxPage:
    text: str
    place: Place | None
    project: Project
    files: dict[str, str] = field(default_factory=dict)
    """The text of each file that it includes, by the name that it gives."""
    refused: dict[str, str] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)
    module: str = ""
    classes: list[str] = field(default_factory=list)
    """The Python module and classes whose members are being described."""
    inclusions: int = 0
    included_size: int = 0

    @classmethod
    def of(cls, text: str, place: Place | None) -> "SphinxPage":
        """Included files are found without parsing, so that an unchanged page is spared it."""
        page = cls(text, place, (place and place.project) or Project(place.source if place else Path()))
        if place:
            included, own = IncludedFiles(place.source), place.path.parent
            waiting = [(own, f"{page.project.prolog}\n{text}\n{page.project.epilog}")]
            for folder, written in waiting:
                for directive, fence, name in _FILE_NAMES.findall(written):
                    folders = [page.project.root] if name.startswith("/") else [own, folder]
                    if (name := name.strip()) in page.files or name in included.refused:
                        continue
                    if file := included.read(name.lstrip("/"), *folders):
                        page.files[name] = file[1]
                        waiting += [(file[0].parent, file[1])] * ("literal" not in directive + fence)
            page.refused = included.refused
        return page

    @property
    def context(self) -> str:
        return pages.fingerprint(b"", self.project, self.files, self.refused)

    def include(self, name: str) -> str:
        if name not in self.files:
            reason = self.refused.get(name.lstrip("/"), "only a folder's pages can include files")
            self.unread.append(f"cannot include {name}: {reason}")
        text = self.files.get(name, "")
        self.inclusions, self.included_size = self.inclusions + 1, self.included_size + len(text)
        if self.inclusions > MAX_INCLUDES or self.included_size > MAX_PAGE_BYTES:
            limit = f"{MAX_INCLUDES:,} files or {MAX_PAGE_BYTES:,} bytes"
            raise PageError(f"includes more than the limit of {limit}: does {name} include itself?")
        return text

    def title_of(self, target: str, *, is_page: bool) -> str:
        """What a reference with no text of its own shows."""
        key = target.lower()
        if is_page and self.place:
            start = self.project.root if target.startswith("/") else self.place.path.parent
            path = (start / re.sub(r"\.(?:md|rst)\Z", "", target.lstrip("/"))).resolve()
            key = f"/{path.relative_to(self.project.root)}" if path.is_relative_to(self.project.root) else ""
        return self.project.titles().get(key, target)
