"""The cells of a Markdown table, and which of its rows and columns a question names."""

import itertools
import re
from collections.abc import Set

from chat.text.terms import terms

RULE = re.compile(r"[ :-]*\|[ :|]*-[ :|-]*")
"""The line under a table's header."""
MAX_LABEL = 60

_ASIDE = re.compile(r"[(（][^)）]*[)）]")


def cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip().removeprefix("|").removesuffix("|"))]


def is_named(row: str, asked: Set[str], given: Set[str]) -> bool:
    """Whether the question has every term of one of a row's cells, beyond those `given` by the page."""
    labels = (set(terms(_ASIDE.sub("", cell))) for cell in cells(row) if len(cell) <= MAX_LABEL)
    return any(label <= asked and not label <= given for label in labels)


def naming(text: str, asked: Set[str], given: Set[str]) -> int:
    """2 if the question names a row and a column of a table in the text, and so one cell. 1 for either."""
    lines = [line for line in text.splitlines() if line.startswith("|")]
    headers = {line for line, after in itertools.pairwise(lines) if RULE.fullmatch(after)}
    return len({line in headers for line in lines if is_named(line, asked, given)})
