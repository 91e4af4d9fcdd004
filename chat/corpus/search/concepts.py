"""What a question is about, as English pages would spell it and as Chinese pages would."""

from collections.abc import Iterator
from dataclasses import dataclass

from chat.text import dictionary
from chat.text.dictionary import Spelling
from chat.text.scripts import ENGLISH, count_han, detect, regional_words
from chat.text.terms import CJK_RUN, pairs, question_terms, subject

MAX_CONCEPTS = 64
# Neighbouring characters that the dictionary does not join are sometimes a name, and sometimes chance.
UNKNOWN_PAIR, LONE_CHARACTER, PART_OF_WORD = 0.45, 0.5, 0.25
GRAMMAR = frozenset(
    "的了是在有和与及或被把对为以于之其这那个也都就而从到会能要可用做让给中上下里后前时来去着过得地不没很最更还又再所该我你他她它们"
)


@dataclass(frozen=True, slots=True)
class Concept:
    spellings: tuple[Spelling, ...]
    """A text has the concept if it holds every term of any one of these."""
    weight: float = 1.0

    @property
    def is_word(self) -> bool:
        return self.weight > LONE_CHARACTER

    def is_in(self, terms: set[str]) -> bool:
        return any(map(terms.issuperset, self.spellings))


async def concepts(question: str, *, chinese: bool) -> list[Concept]:
    """The question's concepts, spelt for Chinese pages or for English ones."""
    plain = [term for term in question_terms(question) if not CJK_RUN.fullmatch(term)][:MAX_CONCEPTS]
    runs = CJK_RUN.findall(subject(question))
    if runs or chinese:
        await dictionary.load()
    if chinese and detect(question) == ENGLISH:
        found = list(_into_chinese(plain))
    else:
        found = [Concept(((term,),)) for term in plain if chinese or not count_han(term)]
    for run in runs[:MAX_CONCEPTS]:
        found += (_as_written if chinese else _into_english)(run[: 2 * MAX_CONCEPTS])
    return list({concept.spellings: concept for concept in found}.values())[:MAX_CONCEPTS]


def _as_written(run: str) -> Iterator[Concept]:
    weights = dict.fromkeys(pairs(run), UNKNOWN_PAIR)
    elsewhere: dict[str, list[Spelling]] = {}
    for word in dictionary.words(run):
        if len(word) > 1:
            weights |= dict.fromkeys(pairs(word), len(word) / 2 / (len(word) - 1))
            weights = dict.fromkeys(word, PART_OF_WORD) | weights
            regional = [tuple(pairs(other)) for other in regional_words(word) if len(other) > 1]
            elsewhere |= dict.fromkeys((*word, *pairs(word)), regional)
        elif word not in GRAMMAR:
            weights[word] = LONE_CHARACTER
    return (Concept(((term,), *elsewhere.get(term, ())), weight) for term, weight in weights.items())


def _into_english(run: str) -> Iterator[Concept]:
    for word in dictionary.words(run):
        if word not in GRAMMAR:
            yield Concept(
                (tuple(pairs(word)) or (word,), *dictionary.translations(word)),
                1.0 if len(word) > 1 else LONE_CHARACTER,
            )


def _into_chinese(stems: list[str]) -> Iterator[Concept]:
    for at, stem in enumerate(stems):
        phrases = [
            " ".join(stems[start : start + 2]) for start in (at - 1, at) if 0 <= start < len(stems) - 1
        ]
        found = [spelling for key in (*phrases, stem) for spelling in dictionary.translations(key)]
        yield Concept(((stem,), *found[: dictionary.MAX_TRANSLATIONS]))
