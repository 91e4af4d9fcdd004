"""The difference between two texts, word by word. Each Chinese character counts as a word."""

import difflib
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

# A space goes with the word before it: spaces as words would match everywhere, slowly and to no purpose.
_WORD = re.compile(r"(?:[^\W\u2e80-\U000323af]+|\S)\s*|\s+")
MAX_EXACT_WORDS = 1500  # Past this, difflib ignores the commonest words, which keeps it from going quadratic.


class Piece(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


def word_diff(before: str, after: str) -> Iterator[Piece]:
    old, new = _WORD.findall(before), _WORD.findall(after)
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=len(new) > MAX_EXACT_WORDS)
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if old_end > old_start:
            yield Piece("same" if change == "equal" else "removed", "".join(old[old_start:old_end]))
        if new_end > new_start and change != "equal":
            yield Piece("added", "".join(new[new_start:new_end]))
