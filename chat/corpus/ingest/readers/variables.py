"""Fills in the values that a Markdown page takes from its front matter or its site's settings."""

import re

from chat.corpus.ingest.readers import dialects
from chat.corpus.ingest.readers.front_matter import Fields

MAX_VALUE = 300
"""Characters. A longer value, used many times, could make a page of any size."""
_SIGNS = ("{{", "{frontMatter.", "{frontmatter.", "export const ")
_CONSTANT = re.compile(r"""^export const (\w+) = (?:(["'])([^\n]*?)\2|([\d.]+));? *$""", re.MULTILINE)
_USE = r"""
      \{\{-?[ ]*+(?P<owner>site|page|\$frontmatter)\.(?P<path>[\w.-]++)[ ]*+-?\}\}
    | \{\{[<%][ ]*+param[ ]++"?(?P<param>[\w.-]++)"?[ ]*+[>%]\}\}
    | (?<![={])\{(?:front[Mm]atter\.(?P<field>[\w.]++)|(?P<constant>\w++))\}
"""
_OUTSIDE_RAW = re.compile(rf"{dialects.RAW_BLOCK} | {_USE}", dialects.FLAGS)
_OUTSIDE_CODE = re.compile(rf"{dialects.CODE} | {_USE}", dialects.FLAGS)


def filled(text: str, page: Fields, site: Fields, *, in_code: bool) -> str:
    """What has no plain value is left as it is written."""
    if not any(sign in text for sign in _SIGNS):
        return text
    constants = {name: string or number for name, _, string, number in _CONSTANT.findall(text)}

    def value(use: re.Match[str]) -> str:
        if use["param"]:
            found = _at(page, use["param"]) or _at(site.table("params"), use["param"])
        elif path := use["path"] or use["field"]:
            found = _at(site if use["owner"] == "site" else page, path)
        else:
            found = constants.get(use["constant"], "")
        return found if 0 < len(found) <= MAX_VALUE else use[0]

    return (_OUTSIDE_RAW if in_code else _OUTSIDE_CODE).sub(value, text)


def _at(fields: Fields, path: str) -> str:
    *tables, name = path.split(".")
    for table in tables:
        fields = fields.table(table)
    return "" if isinstance(fields.get(name), dict | list) else fields.text(name)
