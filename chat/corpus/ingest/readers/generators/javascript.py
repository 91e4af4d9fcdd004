"""Plain settings from a JavaScript configuration file, which is read and never run."""

import re
from collections.abc import Iterator

_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|`[^`]*+`"""


class Script:
    def __init__(self, source: str) -> None:
        self.text = re.sub(rf"({_STRING})|//[^\n]*|/\*.*?\*/", r"\1", source, flags=re.DOTALL)

    def value(self, key: str, default: str = "") -> str:
        """The first string or boolean that is given to `key`, directly or through a constant."""
        for given in re.finditer(
            rf"""(?<![\w.])["']?{key}["']?\s*(?::\s*({_STRING}|[\w.]+)|(?=,))""", self.text
        ):
            value = given[1] or key
            if constant := re.search(rf"\bconst\s+{re.escape(value)}\s*=\s*({_STRING})", self.text):
                value = constant[1]
            if value in ("true", "false") or (value[0] in "'\"`" and "${" not in value):
                return value.strip("'\"`")
        return default

    def objects(self, lead: str) -> Iterator[tuple[re.Match[str], "Script"]]:
        """Each object literal that follows the pattern `lead`."""
        for opening in re.finditer(rf"{lead}[\s(]*\{{", self.text):
            depth = 1
            for token in re.compile(rf"{_STRING}|[{{}}]").finditer(self.text, opening.end()):
                if (depth := depth + {"{": 1, "}": -1}.get(token[0], 0)) == 0:
                    yield opening, Script(self.text[opening.end() : token.start()])
                    break

    def table(self, key: str) -> "Script":
        return next((script for _, script in self.objects(rf"\b{key}\s*:")), Script(""))
