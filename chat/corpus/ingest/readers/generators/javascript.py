"""Plain settings from a JavaScript configuration file, which is read and never run."""

import re
from collections.abc import Iterator

from chat.corpus.ingest.readers.front_matter import Fields

_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|`[^`]*+`"""
_ENTRY = re.compile(rf"({_STRING}|\b\w+)\s*:\s*({_STRING}|\{{|[\w.]+)|{_STRING}|[{{}}]")


def _unquoted(token: str) -> str:
    """Empty for anything but a string that is known without running the file."""
    return re.sub(r"""\\(["'`\\])""", r"\1", token[1:-1]) if token[0] in "'\"`" and "${" not in token else ""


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

    def constants(self) -> dict[str, str]:
        declared = re.findall(rf"\bconst\s+(\w+)\s*(?::\s*string\s*)?=\s*({_STRING})", self.text)
        return {name: _unquoted(value) for name, value in declared}

    def literals(self, lead: str) -> Iterator[Fields]:
        """The strings and tables of each object literal that follows the pattern `lead`."""
        constants = self.constants()
        for _, inner in self.objects(lead):
            tables: list[dict[str, object]] = [{}]
            for entry in _ENTRY.finditer(inner.text):
                key, value = entry[1] and (_unquoted(entry[1]) or entry[1]), entry[2] or entry[0]
                table: dict[str, object] = {}
                if key:
                    tables[-1].setdefault(
                        key, table if value == "{" else constants.get(value, _unquoted(value))
                    )
                if value == "{":
                    tables.append(table)
                elif value == "}" and len(tables) > 1:
                    tables.pop()
            yield Fields(tables[0])

    def table(self, key: str) -> "Script":
        return next((script for _, script in self.objects(rf"\b{key}\s*:")), Script(""))
