"""A message as a row of cues: the words of some closed sets, and between them those of its subject."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from chat.text import english
from chat.text.terms import CJK, STOP_WORDS, fold

SUBJECT, FILLER = "subject", "filler"


class Word(NamedTuple):
    cue: str
    start: int
    end: int


class Lexicon:
    def __init__(self, listed: str) -> None:
        lines = (line.partition(":") for line in listed.splitlines() if not line.startswith("#"))
        self._cues = dict.fromkeys(STOP_WORDS, FILLER) | {
            word: cue for cue, _, words in lines for word in fold(words).split()
        }
        chinese = sorted((word for word in self._cues if not word.isascii()), key=len, reverse=True)
        self._word = re.compile("|".join((*chinese, f"[{CJK}]", rf"[^\W{CJK}]+(?:['.+-][^\W{CJK}]+)*")))
        self._spelt = [word for word, cue in self._cues.items() if len(word) > 4 and cue != FILLER]
        self._cue = functools.lru_cache(maxsize=4096)(self._look_up)
        self.read = functools.lru_cache(maxsize=512)(self._read)  # A turn reads its question a dozen times.

    def _read(self, folded: str) -> Sequence[Word]:
        return [Word(self._cue(found[0].lower()), *found.span()) for found in self._word.finditer(folded)]

    def _look_up(self, word: str) -> str:
        for form in (word, word.replace("'", ""), re.sub(r"(.)\1+$", r"\1", word)):  # "heyyy"
            if form in self._cues:
                return self._cues[form]
        slip = len(word) > 5 and word.isalpha() and not english.is_word(word)
        meant = slip and process.extractOne(word, self._spelt, scorer=OSA.distance, score_cutoff=1)
        return self._cues[meant[0]] if meant else SUBJECT


def lexicon(name: str) -> Lexicon:
    return Lexicon(Path(__file__).with_name(name).read_text("utf-8"))
