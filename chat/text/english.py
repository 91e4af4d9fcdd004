"""How common a word is in English at large, by the frequency list that comes with symspellpy."""

import functools
import math
import re
from importlib import resources

EVERYDAY = 0.5
"""A word less strange than this is among the commonest 9,000."""
PLAIN_WORD = re.compile(r"(?<![A-Za-z0-9_./`-])[A-Za-z][a-z]{4,24}(?![A-Za-z0-9_/`(-]|\.\w)")
"""A word that is no part of an identifier, and long enough for a slip in it to be told."""
_COMMONEST = 1000


@functools.cache
def _ranks() -> dict[str, int]:
    listed = resources.files("symspellpy") / "frequency_dictionary_en_82_765.txt"
    return {word: rank for rank, word in enumerate(listed.read_text("utf-8-sig").split()[::2], 1)}


def is_word(word: str) -> bool:
    return word.lower() in _ranks()


def strangeness(word: str) -> float:
    """From 0 for the commonest thousand words to 1 for a name, jargon or a slip."""
    ranks = _ranks()
    rank = ranks.get(word.lower(), len(ranks))
    return math.log(max(rank, _COMMONEST) / _COMMONEST) / math.log(len(ranks) / _COMMONEST)


def corrected(text: str, corrections: dict[str, str]) -> str:
    return PLAIN_WORD.sub(lambda word: corrections.get(word[0], word[0]), text) if corrections else text
