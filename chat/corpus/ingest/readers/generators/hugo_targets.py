"""Which pages a Hugo rule is for, in `cascade` and in `permalinks`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from chat.corpus.ingest.readers.front_matter import Fields

_WILDCARDS = {"**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", ",": "|", "}": ")", "[": "[", "]": "]"}


@dataclass(frozen=True, slots=True)
class Target:
    """A page, by what rules can ask of it."""

    path: str
    kind: str
    language: str

    def rules(self, given: object) -> Iterator[Fields]:
        """Those of one rule or a list of them that apply, in order."""
        for rule in map(Fields, given if isinstance(given, list) else [given]):
            wanted = rule.table("target", "_target")
            languages = wanted.table("sites").table("matrix").texts("languages") or [wanted.text("lang")]
            own = {"path": self.path, "kind": self.kind, "environment": "production"}
            is_in_language = any(_matches(glob, self.language) for glob in languages)
            if is_in_language and all(_matches(wanted.text(name), value) for name, value in own.items()):
                yield rule


def _matches(glob: str, value: str) -> bool:
    pattern = re.sub(r"\*\*|[^\w-]", lambda sign: _WILDCARDS.get(sign[0], re.escape(sign[0])), glob)
    return not glob or re.fullmatch(pattern, value, re.IGNORECASE) is not None
