"""The values of an API's description, with each `$ref` followed, in this file or one beside it."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin

from referencing import Registry, Resource
from referencing.exceptions import Unresolvable

from chat.corpus.ingest.readers import front_matter, pages
from chat.corpus.ingest.readers.entries import PageError
from chat.corpus.ingest.readers.formats.parts import Place
from chat.corpus.ingest.readers.included import IncludedFiles

_OTHER_FILE = re.compile(r"""\$ref["']?\s*:\s*["']?([^#"'\s:,}]++)(?!:)""")
_MAX_HOPS = 20


class Node:
    """Whatever is missing, or of another type than is asked for, is empty."""

    def __init__(self, value: Any, resolver: Any, unresolved: set[str]) -> None:
        self.name = ""
        """That of the component that it refers to."""
        for _ in range(_MAX_HOPS):
            if not isinstance(value, dict) or not isinstance(ref := value.get("$ref"), str):
                break
            self.name = self.name or unquote(ref.rpartition("/")[2])
            beside = {key: given for key, given in value.items() if key != "$ref"}
            try:
                found = resolver.lookup(ref)
            except (Unresolvable, ValueError, TypeError):
                unresolved.add(ref)
                break
            value = found.contents | beside if isinstance(found.contents, dict) else found.contents
            resolver = found.resolver
        self.value, self.resolver, self.unresolved = _merged(value), resolver, unresolved

    def __bool__(self) -> bool:
        return self.value not in (None, "", [], {})

    def __getitem__(self, key: str) -> "Node":
        return self._inner(self.value.get(key) if isinstance(self.value, dict) else None)

    def __iter__(self) -> Iterator["Node"]:
        return map(self._inner, self.value if isinstance(self.value, list) else ())

    def items(self) -> Iterator[tuple[str, "Node"]]:
        return ((key, self[key]) for key in (self.value if isinstance(self.value, dict) else ()))

    @property
    def text(self) -> str:
        if isinstance(self.value, dict | list | None):
            return ""
        text = self.value if isinstance(self.value, str) else json.dumps(self.value)
        return text.replace("\0", "").encode(errors="replace").decode().strip()

    @property
    def is_true(self) -> bool:
        return self.text.lower() in ("true", "yes")

    def _inner(self, value: Any) -> "Node":
        return Node(value, self.resolver, self.unresolved)


def _merged(value: Any) -> Any:
    """YAML's `<<`, which the loader that keeps `NO` and `1.10` as they are written leaves to its caller."""
    if not isinstance(value, dict) or "<<" not in value:
        return value
    bases = value["<<"] if isinstance(value["<<"], list) else [value["<<"]]
    tables = [*(_merged(base) for base in reversed(bases) if isinstance(base, dict)), value]
    return {key: given for table in tables for key, given in table.items() if key != "<<"}


def load(text: str, place: Place | None) -> tuple[Node, str]:
    """The whole description, and a digest of the other files that it is made of. No URL is fetched."""
    own = place.path.absolute().as_uri() if place else "file:///"
    values, digest = {own: _parse(text)}, ""
    if place:
        included, waiting, asked = IncludedFiles(place.source), [(own, text)], {own}
        for uri, written in waiting:
            for other in {urljoin(uri, name) for name in _OTHER_FILE.findall(written)} - asked:
                asked.add(other)
                if file := included.read(unquote(other.removeprefix("file://")), Path()):
                    values[other] = _parse(file[1], f" in {file[0].name}")
                    waiting.append((other, file[1]))
        digest = pages.fingerprint(b"", sorted(included.texts))
    registry: Registry[Any] = Registry().with_resources((u, Resource.opaque(v)) for u, v in values.items())
    return Node(values[own], registry.resolver(own), set()), digest


def _parse(text: str, where: str = "") -> Any:
    syntax = "json" if re.match(r'\s*\{\s*"', text) else "yaml"
    try:
        return front_matter.load(text, syntax).values
    except ValueError as error:
        raise PageError(f"invalid {syntax.upper()}{where}: {error}") from None
