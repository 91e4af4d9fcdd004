"""CSV as spreadsheets save it, and as they can safely open it."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence

from shadow.evaluation import lists

DELIMITERS = ",;\t|"
MAX_TITLE_ROWS = 20

# A spreadsheet would run a cell that starts like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")
_NEEDS_QUOTING = re.compile(r"""[|\n]|^(?:[\[({'"“‘]|c\(|array\()""")


def read(text: str, header_with: str) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    """Each row under the header as its line number and its (heading, cell) pairs. Raises `ValueError`."""
    lines = io.StringIO(text, newline=None).readlines()
    start, delimiter, header = _find_header(lines, header_with)
    rows = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    number = start + 1
    try:
        for row in rows:
            cells = [_unguarded(cell.strip()) for cell in row]
            if any(cells[len(header) :]):
                raise ValueError(
                    f"line {number} has more cells than the header. Quote any cell with {delimiter!r} in it."
                )
            if any(cells) and cells != header:
                yield number, list(zip(header, cells, strict=False))
            number = start + rows.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {number} is not valid CSV; check its quotes ({error}).") from None


def _find_header(lines: Sequence[str], heading: str) -> tuple[int, str, list[str]]:
    """Its line number, delimiter and headings. A title, or Excel's `sep=`, may stand above it."""
    for number, line in enumerate(lines[:MAX_TITLE_ROWS], 1):
        for delimiter in DELIMITERS:
            row = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            if heading in (cell.strip().lower() for cell in row):
                return number, delimiter, [cell.strip() for cell in row]
    raise ValueError(f"it is neither JSON Lines nor CSV with a column headed {heading!r}.")


def items(cell: str) -> tuple[str, ...]:
    """A cell's list: one in brackets, or else items parted by `|` or by line breaks. Raises `ValueError`."""
    if (listed := lists.written(cell)) is not None:
        return listed
    return tuple(re.split(r"[|\n]", cell)) if cell else ()


def write(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([header, *(map(_cell, row) for row in rows)])
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel garbles Chinese.


def _cell(value: object) -> object:
    if isinstance(value, tuple):
        plain = all(item and not _NEEDS_QUOTING.search(item) for item in value)
        value = "|".join(value) if plain else json.dumps(value, ensure_ascii=False)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
