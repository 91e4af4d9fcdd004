"""HTML tables to Markdown ones, in which every value stands in each row and column that it covers."""

import itertools
import re
from collections.abc import Callable, Iterator

from selectolax.lexbor import LexborNode

from chat.corpus.ingest.readers.blocks import Block, Code, Prose, code_span
from chat.corpus.ingest.readers.entries import PageError
from chat.text.tables import cells

MAX_COLUMNS = 100
"""The most that one cell covers. Authors write `colspan="999"` for "the whole row"."""
MAX_GROWTH = 20
"""How many times the size of its HTML a table may become when its merged cells are repeated."""

Row = list[LexborNode | None]


def blocks(table: LexborNode, read: Callable[[LexborNode], list[Block]]) -> Iterator[Block]:
    """`read` gives the blocks in a cell."""
    for caption in _children(table, "caption"):
        yield from read(caption)
    rows = _grid(table)
    content = {cell: read(cell) for cell in dict.fromkeys(itertools.chain(*rows)) if cell}
    text: dict[LexborNode | None, str] = {cell: _line(inner) for cell, inner in content.items()}
    while len(rows) > 1 and len(rows[0]) > 1 and len(set(rows[0])) == 1 and len(set(rows[1])) > 1:
        yield from content[title] if (title := rows.pop(0)[0]) else ()
    head = list(itertools.takewhile(_is_heading, rows[:-1]))
    is_layout = len(rows) == 1 and any(len(inner) > 1 for inner in content.values())
    if is_layout or table.css_first("pre, h1, h2, h3") or len(table.css("table")) > 1:
        yield from _cell_by_cell(rows[len(head) :], _names(head, text), content)
    elif any(text.values()):
        if not head and not all(row[0] and row[0].tag == "th" for row in rows):
            head = rows[:1]  # Many tables have their column names in ordinary cells.
        names, body = _names(head, text), rows[len(head) :]
        names += [""] * (max(map(len, rows)) - len(names))
        # One cell across the whole table is a subheading.
        lines = [[text.get(cell, "") for cell in (row if len(set(row)) > 1 else row[:1])] for row in body]
        yield Prose("\n".join(f"| {' | '.join(line)} |" for line in (names, ["---"] * len(names), *lines)))


def in_a_line(text: str) -> str:
    """A Markdown table as a sentence for each row, for where it cannot have lines. Other text is kept."""
    if not text.startswith("| ") or "\n| ---" not in text:
        return text
    names, _, *rows = map(cells, text.split("\n"))
    named = (
        [": ".join(filter(None, pair)) for pair in zip(names, row, strict=False) if pair[1]] for row in rows
    )
    return " ".join(", ".join(row).rstrip(".。") + "." for row in named).replace("\\|", "|")


def _children(node: LexborNode, *tags: str) -> list[LexborNode]:
    return [child for child in node.iter() if child.tag in tags]


def _span(cell: LexborNode, name: str) -> int:
    number = re.search(r"\d{1,6}", cell.attributes.get(name) or "")
    return int(number[0]) if number else 1


def _grid(table: LexborNode) -> list[Row]:
    rows: list[Row] = []
    room = 0
    groups = _children(table, "thead") + _children(table, "tbody") + _children(table, "tfoot")
    for group in groups:
        lines = _children(group, "tr")
        places: list[dict[int, LexborNode]] = [{} for _ in lines]
        for top, line in enumerate(lines):
            left = 0
            for cell in _children(line, "td", "th"):
                while left in places[top]:
                    left += 1
                width = min(_span(cell, "colspan") or 1, MAX_COLUMNS)
                height = min(_span(cell, "rowspan") or len(lines), len(lines) - top)
                if width * height > 1:
                    room = room or max(100_000, MAX_GROWTH * len(table.html or ""))
                    if (room := room - width * height * (len(cell.text()) + 10)) <= 0:
                        raise PageError("a table's merged cells cover too much to be written out")
                for covered in places[top : top + height]:
                    covered.update(dict.fromkeys(range(left, left + width), cell))
        rows += ([row.get(column) for column in range(max(row) + 1)] for row in places if row)
    width = max((len(row) for row in rows if len(set(row)) > 1), default=1)
    return [row[:width] for row in rows]


def _is_heading(row: Row) -> bool:
    def names_column(cell: LexborNode) -> bool:
        group = cell.parent and cell.parent.parent
        return cell.tag == "th" or bool(group and group.tag == "thead")

    corner, *others = row
    cells = others if others and not (corner and corner.text().strip()) else row
    return all(names_column(cell) for cell in cells if cell) and (len(set(row)) > 1 or len(row) == 1)


def _names(head: list[Row], text: dict[LexborNode | None, str]) -> list[str]:
    """Each column's name, from all the heading rows above it."""
    columns = (
        dict.fromkeys(text.get(cell, "") for cell in column) for column in itertools.zip_longest(*head)
    )
    return [" / ".join(filter(None, column)) for column in columns]


def _line(content: list[Block]) -> str:
    parts = (code_span(block.text) if isinstance(block, Code) else block.text.strip() for block in content)
    return " ".join(parts).replace("|", "\\|")


def _cell_by_cell(
    rows: list[Row], names: list[str], content: dict[LexborNode, list[Block]]
) -> Iterator[Block]:
    """Code and tables do not fit in a Markdown cell, so each cell follows its column's name."""
    for row in rows:
        for column, cell in enumerate(row):
            if not cell or not content[cell] or (column and cell is row[column - 1]):
                continue
            name, (first, *rest) = "".join(names[column : column + 1]), content[cell]
            if name and isinstance(first, Prose) and "\n" not in first.text:
                first = Prose(f"{name}: {first.text}")
            elif name:
                yield Prose(f"{name}:")
            yield from (first, *rest)
