"""Scored sentences into a quote that makes sense alone and fits."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from chat.text.scripts import count_han

NEXT_SHARE, PREVIOUS_SHARE = 0.5, 0.2
"""How far a sentence is drawn towards a chosen neighbour's score: answers follow the question's words."""
ELSEWHERE_MARGIN = 0.2
"""A sentence further off must be nearly as good as the first, which is otherwise better continued."""
HAN_COST = 0.6
"""Chinese says more in a character, so less of it makes an answer of the same length."""
CODE_DISCOUNT = 0.6
"""Code is skimmed, and is of little use in part."""
GAP = "\n\n…\n\n"

# It makes no sense without the sentence before it.
_LEANS_BACK = re.compile(
    r"(?:It|Its|They|Their|This|That|These|Those|He|She|His|Her|But|So|Then|However|Otherwise|Instead|or)\b"
    r"|[它他她這这那但因所]"
)
# A sentence that ends in a colon, a question, or a short label such as "Note".
_LEADS_ON = re.compile(r".*[:：?？][*_]*|[\w ]{1,20}", re.DOTALL)


@dataclass(slots=True)
class Sentence:
    start: int
    end: int
    text: str
    score: float = 0.0
    header: str = ""
    """For a row of a table, the lines that name its columns."""

    @property
    def is_code(self) -> bool:
        return self.text.startswith("```")

    @property
    def leads_on(self) -> bool:
        return _LEADS_ON.fullmatch(self.text) is not None


class Selection:
    """Of one passage. Sentences are known by their places in `sentences`."""

    def __init__(self, passage: str, sentences: Sequence[Sentence], limit: int) -> None:
        self._passage, self._sentences, self._limit = passage, sentences, limit

    def best(self) -> str:
        """Take the best sentence, then whatever is next best and fits, favouring what adjoins a choice."""
        sentences = self._sentences
        merit = {at: s.score for at, s in enumerate(sentences) if not self._dangles(at)} or {0: 0.0}
        first = max(merit, key=merit.__getitem__)
        if not self._fits({first}):
            return _shortened(sentences[first], self._limit)
        chosen = unit if self._fits(unit := self._unit(first)) else {first}
        while merit := self._drawn(merit, chosen):
            at = max(merit, key=merit.__getitem__)
            del merit[at]
            adjoins = {at - 1, at + 1} & chosen and not (sentences[at].header and sentences[first].header)
            is_good = sentences[at].score >= sentences[first].score - ELSEWHERE_MARGIN
            if (adjoins or is_good) and self._fits(trial := chosen | self._unit(at)):
                chosen = trial
        return self._text(chosen)

    def _unit(self, at: int) -> set[int]:
        """A sentence or some code, with what introduces it and what it introduces."""
        sentences, last = self._sentences, at
        introduced = (
            sentences[at].is_code or sentences[at - 1].leads_on or _LEANS_BACK.match(sentences[at].text)
        )
        while last + 1 < len(sentences) and (
            sentences[last].leads_on or (last == at and sentences[at + 1].is_code)
        ):
            last += 1
        return set(range(at - bool(at and introduced), last + 1))

    def _dangles(self, at: int) -> bool:
        return self._sentences[max(self._unit(at))].leads_on

    def _drawn(self, merit: dict[int, float], chosen: set[int]) -> dict[int, float]:
        """What is left to choose from, with the neighbours of the chosen drawn up."""
        left = {at: value for at, value in merit.items() if at not in chosen}
        for at in chosen:
            for beside, share in ((at + 1, NEXT_SHARE), (at - 1, PREVIOUS_SHARE)):
                if beside in left:
                    own = self._sentences[beside].score
                    left[beside] = max(left[beside], own + share * (self._sentences[at].score - own))
        return left

    def _text(self, chosen: set[int]) -> str:
        """What is left out between sentences is marked. Rows always come under their header."""
        text = ""
        for before, at in itertools.pairwise([-1, *sorted(chosen)]):
            last, sentence = self._sentences[before], self._sentences[at]
            if not text:
                joint = sentence.header
            elif sentence.header:
                joint = "\n" if last.header == sentence.header else f"\n\n{sentence.header}"
            else:
                between = self._passage[last.end : sentence.start]
                joint = GAP if between.strip() else between
            text += joint + sentence.text
        return text

    def _fits(self, chosen: set[int]) -> bool:
        code = sum(len(self._sentences[at].text) for at in chosen if self._sentences[at].is_code)
        text = self._text(chosen)
        return text.count(GAP) <= 1 and length(text) - CODE_DISCOUNT * code <= self._limit


def length(text: str) -> float:
    """In the answer, each line is given a quotation mark."""
    return len(text) + HAN_COST * count_han(text) + 2 * text.count("\n")


def _shortened(sentence: Sentence, limit: int) -> str:
    if sentence.is_code:
        fence = sentence.text.rpartition("\n")[2]
        lines = sentence.text[: limit - len(fence) - 3].rpartition("\n")[0]
        return f"{lines}\n…\n{fence}"
    if sentence.header or len(sentence.text) <= limit:
        return sentence.header + sentence.text
    cut = sentence.text[: limit - 1]
    return f"{cut.rpartition(' ')[0] if ' ' in cut[-30:] else cut}…"
