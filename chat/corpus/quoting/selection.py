"""Scored sentences into a few excerpts that read well and fit."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from chat.corpus.queries import Hit, Quote
from chat.text.scripts import count_han

NEXT_SHARE, PREVIOUS_SHARE = 0.5, 0.2
"""How far a sentence is drawn towards a chosen neighbour's score: answers follow the question's words."""
ELSEWHERE_MARGIN = 0.4
"""A further excerpt must be nearly as good as the first, which is otherwise better continued."""
MAX_EXCERPTS = 3
HAN_COST = 0.6
"""Chinese says more in a character, so less of it makes an answer of the same length."""

# A sentence that ends in a colon, or a short label such as "Note".
_LEADS_ON = re.compile(r".*[:：][*_]*|[\w ]{1,20}", re.DOTALL)


@dataclass(slots=True)
class Sentence:
    source: int
    """Its passage's place in the evidence."""
    start: int
    end: int
    text: str
    score: float = 0.0

    @property
    def is_code(self) -> bool:
        return self.text.startswith("```")

    @property
    def can_open(self) -> bool:
        return not self.text.startswith(("* ", "- ", "|")) and any(map(str.isalpha, self.text))

    @property
    def leads_on(self) -> bool:
        return _LEADS_ON.fullmatch(self.text) is not None


class Excerpts:
    """Sentences are known by their places in `sentences`, which are in the order of the evidence."""

    def __init__(self, sentences: Sequence[Sentence], evidence: Sequence[Hit], limit: int) -> None:
        self._sentences, self._evidence, self._limit = sentences, evidence, limit

    def best(self) -> tuple[Quote, ...]:
        """Take the best sentence, then whatever is next best and fits, favouring what adjoins a choice."""
        sentences = self._sentences
        merit = {at: s.score for at, s in enumerate(sentences) if not self._dangles(at)} or {0: 0.0}
        first = max(merit, key=merit.__getitem__)
        if len(sentences[first].text) > self._limit:
            return (Quote(sentences[first].source, _shortened(sentences[first], self._limit)),)
        chosen = unit if self._fits(unit := self._unit(first)) else [first]
        while merit := self._drawn(merit, chosen):
            at = max(merit, key=merit.__getitem__)
            del merit[at]
            follows = at - 1 in chosen and self._together(at - 1, at)
            adjoins = follows or (at + 1 in chosen and self._together(at, at + 1) and sentences[at].can_open)
            trial = list(dict.fromkeys([*chosen, *self._unit(at)]))
            if (adjoins or sentences[at].score >= sentences[first].score - ELSEWHERE_MARGIN) and self._fits(
                trial
            ):
                chosen = trial
        return self._quotes(chosen)

    def _together(self, one: int, other: int) -> bool:
        inside = abs(one - other) == 1 and min(one, other) >= 0 and max(one, other) < len(self._sentences)
        return inside and self._sentences[one].source == self._sentences[other].source

    def _unit(self, at: int) -> list[int]:
        """A sentence or some code, with what introduces it and what it introduces."""
        introduced = self._sentences[at].is_code or self._sentences[at - 1].leads_on
        unit = [at - 1, at] if introduced and self._together(at - 1, at) else [at]
        while self._together(last := unit[-1], last + 1) and (
            self._sentences[last].leads_on or (last == at and self._sentences[at + 1].is_code)
        ):
            unit.append(last + 1)
        return unit

    def _dangles(self, at: int) -> bool:
        return self._sentences[self._unit(at)[-1]].leads_on

    def _drawn(self, merit: dict[int, float], chosen: list[int]) -> dict[int, float]:
        """What is left to choose from, with the neighbours of the chosen drawn up."""
        left = {at: value for at, value in merit.items() if at not in chosen}
        for at in chosen:
            for beside, share in ((at + 1, NEXT_SHARE), (at - 1, PREVIOUS_SHARE)):
                if beside in left and self._together(at, beside):
                    own = self._sentences[beside].score
                    left[beside] = max(left[beside], own + share * (self._sentences[at].score - own))
        return left

    def _quotes(self, chosen: list[int]) -> tuple[Quote, ...]:
        """Each run of chosen sentences. The best page is first, and its opening before its sections."""
        sources = [self._sentences[at].source for at in chosen]
        pages = [self._evidence[source].page for source in sources]

        def place(at: int) -> tuple[int, ...]:
            hit = self._evidence[source := self._sentences[at].source]
            return pages.index(hit.page), bool(hit.headings), sources.index(source), at

        ordered = sorted(chosen, key=place)
        runs = itertools.groupby(enumerate(ordered), lambda p: (self._sentences[p[1]].source, p[1] - p[0]))
        quotes = []
        for (source, _), members in runs:
            run = [self._sentences[at] for _, at in members]
            quotes.append(Quote(source, self._evidence[source].text[run[0].start : run[-1].end]))
        return tuple(quotes)

    def _fits(self, chosen: list[int]) -> bool:
        texts = [quote.text for quote in self._quotes(chosen)]
        # In the answer, each line is given a quotation mark.
        length = sum(len(text) + HAN_COST * count_han(text) + 2 * text.count("\n") for text in texts)
        return len(texts) <= MAX_EXCERPTS and length <= self._limit


def _shortened(sentence: Sentence, limit: int) -> str:
    if sentence.is_code:
        fence = sentence.text.rpartition("\n")[2]
        lines = sentence.text[: limit - len(fence) - 3].rpartition("\n")[0]
        return f"{lines}\n…\n{fence}"
    cut = sentence.text[: limit - 1]
    return f"{cut.rpartition(' ')[0] if ' ' in cut[-30:] else cut}…"
