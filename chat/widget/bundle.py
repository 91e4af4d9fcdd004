"""The widget's modules and style sheets, joined into one classic script.

One file is one request, needs no CORS, and is all that a host's Content-Security-Policy has to allow.
The modules share one scope there, so a top-level name may be declared only once among them.
"""

import functools
import json
import re
from collections.abc import Iterator
from pathlib import Path

FOLDER = Path(__file__).parent
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(.+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def _modules(name: str, seen: set[str]) -> Iterator[str]:
    """A module's code, after that of the modules it imports."""
    if name not in seen:
        seen.add(name)
        source = (FOLDER / "scripts" / name).read_text("utf-8")
        for imported in _IMPORT.findall(source):
            yield from _modules(imported, seen)
        yield _EXPORT.sub("", _IMPORT.sub("", source))


@functools.cache
def _function_and_styles() -> tuple[str, str]:
    styles = "".join(path.read_text("utf-8") for path in sorted(FOLDER.glob("styles/*.css")))
    code = "\n".join(_modules("main.js", set()))
    return f'((STYLES, WELCOME) => {{\n"use strict";\n{code}}})', json.dumps(styles)


def build(welcome: str = "") -> str:
    function, styles = _function_and_styles()
    return f"{function}({styles}, {json.dumps(welcome)});\n"
