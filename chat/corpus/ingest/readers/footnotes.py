"""Moves each footnote to the paragraph that cites it, so that a claim and its small print share a passage."""

import re
from collections.abc import Iterator, Mapping, Sequence

from chat.corpus.ingest.readers import notation
from chat.corpus.ingest.readers.blocks import Block, Code, Heading, Prose

MAX_REPEATED = 300
"""A note of up to this many characters is repeated in each section that cites it."""
_MARK = re.compile("⁽[⁰¹²³⁴-⁹]+⁾")


def mark(number: int) -> str:
    """Bracketed, so that it is no exponent, and raised, so that it is no citation in an answer."""
    return notation.raised(f"({number})")


def placed(blocks: Sequence[Block], notes: Mapping[str, Sequence[Block]]) -> Iterator[Block]:
    """`notes` are by their marks. Those that no paragraph cites come last."""
    unplaced, in_section = dict(notes), set[str]()
    for block in blocks:
        yield block
        if isinstance(block, Heading):
            in_section.clear()
        if notes and not isinstance(block, Code):
            for cited in filter(notes.__contains__, _MARK.findall(block.text)):
                is_short = cited not in in_section and sum(len(b.text) for b in notes[cited]) <= MAX_REPEATED
                if unplaced.pop(cited, None) or is_short:
                    yield from _marked(cited, notes[cited])
                in_section.add(cited)
    for uncited, note in unplaced.items():
        yield from _marked(uncited, note)


def _marked(sign: str, note: Sequence[Block]) -> Sequence[Block]:
    if note and isinstance(note[0], Prose):
        return [Prose(f"{sign} {note[0].text}"), *note[1:]]
    return note
