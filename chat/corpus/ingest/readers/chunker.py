"""Blocks to passages, which follow paragraphs and never cross a heading."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from chat.corpus.documents import Chunk
from chat.corpus.ingest.readers.blocks import Block, Code, Heading, Prose
from chat.text import sentences, tables

PASSAGE_SIZE = 900
"""The most prose that a passage holds, in UTF-8 bytes: a Chinese character counts for three letters."""
_CODE_ALLOWANCE = 2
"""Code is of little use in pieces, so a block may run to this many passages' worth before it is cut."""
_MAX_HEADING = 200

_TABLE_HEAD = re.compile(r"[^\n|]*+\|[^\n]*+\n[ |:]*+-[ |:-]*+\n")
_LIST_ITEM = re.compile(r" *(?:[-*+]|\d+[.)]) ")
_STATEMENT = re.compile(r"[$€£¥]\d|[:：] ?\w[^?？]*\Z|\w[.!。！]\Z")
_LABEL = re.compile(r"(?![-*+] |\d+[.)] |[|⁽])[^\n]{0,80}[^\n.!。！]")
"""Such as a tab's name, a caption or a question, which says what the next block is about."""


def size(text: str) -> int:
    return len(text.encode())


def chunks(blocks: Iterable[Block]) -> tuple[Chunk, ...]:
    found: list[Chunk] = []
    path: list[Heading] = []
    for is_heading, run in itertools.groupby(
        _with_lone_headings(blocks), lambda block: isinstance(block, Heading)
    ):
        section = list(run)
        for heading in (block for block in section if isinstance(block, Heading)):
            path = [*(above for above in path if above.level < heading.level), heading]
        if not is_heading:
            headings = tuple(heading.text[:_MAX_HEADING] for heading in path if heading.text)
            anchor = next((heading.anchor for heading in reversed(path) if heading.anchor), "")
            found += (Chunk(headings, anchor, text) for text in _passages(section))
    return tuple(found)


def _with_lone_headings(blocks: Iterable[Block]) -> Iterator[Block]:
    """A heading with nothing under it is in no passage, so one that states something becomes its own text."""
    for block, after in itertools.pairwise([*blocks, Heading(0, "")]):
        yield block
        is_lone = isinstance(block, Heading) and isinstance(after, Heading) and after.level <= block.level
        if is_lone and _STATEMENT.search(block.text[:_MAX_HEADING]):
            yield Prose(re.sub(r"(?=[<\[])", r"\\", block.text))


def _passages(section: Sequence[Block]) -> Iterator[str]:
    passage, previous = "", ""
    for block in section:
        is_code = isinstance(block, Code)
        for position, piece in enumerate(_code(block) if isinstance(block, Code) else _prose(block)):
            # Code stays with the sentence that introduces it.
            limit = PASSAGE_SIZE * (_CODE_ALLOWANCE if is_code and not previous.endswith("```") else 1)
            if passage and (position or size(passage) + size(piece) + 2 > limit):
                kept, _, label = passage.rpartition("\n\n")
                moves = kept and not position and _LABEL.fullmatch(label) and not label.endswith("```")
                moves = moves and size(label) + size(piece) + 2 <= max(
                    limit, size(piece) + PASSAGE_SIZE * is_code
                )
                yield kept if moves else passage
                passage = label if moves else ""
            joint = "\n" if _LIST_ITEM.match(previous) and _LIST_ITEM.match(piece) else "\n\n"
            passage, previous = passage + joint + piece if passage else piece.lstrip(" "), piece
    if passage:
        yield passage


def _prose(block: Prose | Heading) -> list[str]:
    if size(block.text) <= PASSAGE_SIZE:
        return [block.text]
    table = _TABLE_HEAD.match(block.text)
    if table and size(table[0]) < PASSAGE_SIZE / 2:  # Rows mean nothing without their column names.
        room = PASSAGE_SIZE - size(table[0])
        rows = [part for row in block.text[table.end() :].splitlines() for part in _rows(row, room)]
        return [table[0] + piece.strip() for piece in _pack(rows, room)]
    return [piece.strip() for piece in _pack(sentences.split(block.text), PASSAGE_SIZE)]


def _rows(row: str, limit: int) -> list[str]:
    """A row that is too long becomes several, which share out its longest cell and repeat the others."""
    longest = max(tables.cells(row), key=size)
    room = limit - size(row) + size(longest) - 1
    if size(row) < limit or room < limit / 4:
        return [f"{row}\n"]
    before, _, after = row.partition(longest)
    return [f"{before}{piece.strip()}{after}\n" for piece in _pack(sentences.split(longest), room)]


def _code(block: Code) -> list[str]:
    pieces = _pack(block.text.splitlines(keepends=True), PASSAGE_SIZE * _CODE_ALLOWANCE)
    return [Code(piece.strip("\n"), block.language).fenced() for piece in pieces]


def _pack(units: Iterable[str], limit: int) -> list[str]:
    """Join units into pieces of about equal size, so that the last is not a stray line."""
    parts = [(part, size(part)) for unit in units for part in _cut(unit, limit)]
    total = sum(weight for _, weight in parts)
    share = total / (total // limit + 1)
    pieces, filled = [""], 0
    for part, weight in parts:
        if filled and (filled + weight > limit or filled >= share):
            pieces.append("")
            filled = 0
        pieces[-1] += part
        filled += weight
    return [piece for piece in pieces if piece.strip()]


def _cut(unit: str, limit: int) -> Iterator[str]:
    """Break up a sentence or line that is too long by itself, at a pause or a space where it has one."""
    start = 0
    while size(window := unit[start : start + limit + 1]) > limit:
        window = window.encode()[:limit].decode(errors="ignore")
        pauses = (max(map(window.rfind, marks)) + 1 for marks in ("\n；，、", " "))
        length = next((pause for pause in pauses if pause > len(window) / 2), len(window))
        yield window[:length]
        start += length
    yield window
