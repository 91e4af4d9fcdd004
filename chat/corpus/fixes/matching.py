"""Whether a question is a rewording of one that the owner has fixed.

A cosine keeps other subjects out, but not near misses, which score as high as rewordings do. So the words
that the two questions do not share are compared apart: in a rewording, those too mean the same.
`benchmarks.fix_matching` measures the rule, and its weights are a rounded logistic fit to that data.
"""

import logging
import math
import re
from collections.abc import Sequence

from rapidfuzz.distance import OSA

from chat.corpus.fixes import near_misses
from chat.corpus.fixes.rules import Answer
from chat.corpus.queries import Asked
from chat.corpus.search.concepts import GRAMMAR
from chat.corpus.search.spelling import LONG_WORD
from chat.providers import embedding
from chat.providers.encoder import Floats
from chat.providers.errors import ProviderError
from chat.text import dictionary, english
from chat.text.dictionary import Spelling
from chat.text.scripts import count_han
from chat.text.terms import CJK_RUN, STOP_WORDS, fold, pairs, spelt_words, subject, terms

logger = logging.getLogger(__name__)


LEAST_COSINE = 0.75
"""Between 0.7 and this, real questions on one site are more often neighbours than rewordings."""
LEAST_ODDS = -0.6
LEAST_SWAPPED = 0.78
"""The cosine of a word or two with those in their place, if all the others are the same."""
CERTAIN = 100.0
USUAL_REST, CHINESE_STRANGENESS = 0.8, 0.4
"""What stands in where one question has no words left over, and for a word that no frequency list has."""
LONGEST = 500
"""A longer question, such as one with a pasted log, is matched only word for word."""

_LIGHT = frozenset(terms("use way possible want need make just really like anyone help")) | {
    *("可以", "能够", "需要", "应该", "使用", "方法", "办法", "解决", "处理")
}
"""Words that any question may have or lack."""

_vectors: dict[str, Floats] = {}
"""Of the fixes' own wordings, which every question is compared with."""


async def best(answers: Sequence[Answer], asked: Asked) -> Answer | None:
    """The closest of those that fit. Of equals, the first."""
    for gone in _vectors.keys() - {text for each in answers for text in _wordings(each.asked)}:
        del _vectors[gone]
    fitting = []
    for answer in answers:
        odds = await _in_context(answer, asked)
        if odds >= LEAST_ODDS:
            fitting.append((odds, answer))
    return max(fitting, key=lambda pair: pair[0])[1] if fitting else None


def has_known_scale() -> bool:
    """What a cosine means has been measured for the default model only."""
    return embedding.model_name() == embedding.DEFAULT_MODEL


async def cosine(fixed: str, asked: str) -> float:
    """Of a fix's wording and a question. Raises `ProviderError`."""
    if fixed not in _vectors:
        _vectors[fixed] = await embedding.embed_question(fixed)
    return float(_vectors[fixed] @ await embedding.embed_question(asked))


def _wordings(asked: Asked) -> tuple[str, str, str]:
    return asked.question, asked.about or asked.after, f"{asked.about} {asked.question}".strip()


async def _in_context(answer: Answer, asked: Asked) -> float:
    """A question that leans on something must lean on the same thing, or name it."""
    fixed = answer.asked
    if fixed.page and asked.page:
        return await _odds(answer, fixed.question, asked.question) if fixed.page == asked.page else -math.inf
    subjects = fixed.about or fixed.after, asked.about or (fixed.after and asked.after)
    if all(subjects):
        own = await _odds(answer, fixed.question, asked.question)
        return min(own, await _odds(answer, *subjects)) if own >= LEAST_ODDS else own
    # What a follow-up leans on may itself be the fixed question, and then the follow-up asks something else.
    ours, theirs = _wordings(fixed)[-1], _wordings(asked)[-1]
    odds = await _odds(answer, ours, theirs)
    if odds >= LEAST_ODDS and (fixed.about or asked.about):
        leaning, other = (fixed, theirs) if fixed.about else (asked, ours)
        await dictionary.load()
        adds = _unshared(_words(leaning.question), _words(leaning.about))
        if not adds or len(_unshared(adds, _words(other))) == len(adds):
            return -math.inf
    return odds


async def _odds(answer: Answer, fixed: str, asked: str) -> float:
    if _plain(fixed) == _plain(asked):
        return CERTAIN
    if max(len(fixed), len(asked)) > LONGEST:
        return -math.inf
    asked = _respelt(asked, fixed)
    if _plain(fixed) == _plain(asked):
        return CERTAIN - 1
    try:
        return await _of_rewording(answer, fixed, asked)
    except ProviderError as error:
        logger.warning("With no embedding, a fix is matched only word for word: %s", error)
        return -math.inf


async def _of_rewording(answer: Answer, fixed: str, asked: str) -> float:
    whole = await cosine(fixed, asked) if has_known_scale() else 1
    if whole < LEAST_COSINE or near_misses.differ(fixed, asked) or near_misses.one_denies(fixed, asked):
        return -math.inf
    await dictionary.load()
    ours, theirs = _words(fixed), _words(asked)
    lost, added = list(_unshared(ours, theirs).values()), list(_unshared(theirs, ours).values())
    if not has_known_scale():  # So every word needs its counterpart.
        return -math.inf if lost or added or not ours else CERTAIN / 2
    said = " ".join((*_wordings(answer.asked), answer.text))
    if near_misses.narrows(said, asked, added, replaces=bool(lost)):
        return -math.inf
    rest = await _cosine_of_words(lost, added) if lost and added else USUAL_REST
    is_swap = bool(lost and added) and max(len(lost), len(added)) <= 2
    if is_swap and added[0].isascii() == lost[0].isascii() and rest < LEAST_SWAPPED:
        return -math.inf
    rarest = max(map(_strangeness, lost), default=0)
    return 12.6 * whole + 14.4 * rest + 0.55 * min(len(added), 4) - 0.8 * is_swap - 1.5 * rarest - 20.1


async def _cosine_of_words(*lists: list[str]) -> float:
    one, other = [await embedding.embed_question(" ".join(words)) for words in lists]
    return float(one @ other)


def _plain(text: str) -> str:
    return " ".join(fold(text).casefold().rstrip("?!.。 ").split())


def _respelt(asked: str, fixed: str) -> str:
    """The question, with the fix's word for each slip. One other letter in a name makes another name."""
    words = re.findall("[a-z]{3,}", fixed.lower())

    def is_slip(typed: str, word: str) -> bool:
        other_name = len(typed) == len(word) and sorted(typed) != sorted(word) and not english.is_word(word)
        close = OSA.distance(typed, word) <= 1 + (len(word) >= LONG_WORD)
        return close and typed[0] == word[0] and not other_name

    def meant(match: re.Match[str]) -> str:
        typed = match[0].lower()
        if typed in words or typed in STOP_WORDS or english.is_word(typed):
            return match[0]
        return next((word for word in words if is_slip(typed, word)), match[0])

    return re.sub("[A-Za-z]{3,}", meant, asked)


def _words(text: str) -> dict[str, str]:
    """Each word that carries meaning, by its stem."""
    chinese = (word for run in CJK_RUN.findall(subject(text)) for word in dictionary.words(run))
    spelt = {stem: word.lower() for stem, word in spelt_words(text).items() if stem not in _LIGHT}
    return spelt | {word: word for word in chinese if word not in GRAMMAR and word not in _LIGHT}


def _senses(stem: str) -> set[Spelling]:
    """Two words are counterparts if one translates the other, or if they share a translation."""
    own = tuple(pairs(stem)) if count_han(stem) > 1 else (stem,)
    return {own, *dictionary.translations(stem)}


def _unshared(words: dict[str, str], others: dict[str, str]) -> dict[str, str]:
    held = {sense for stem in others for sense in _senses(stem)}
    return {stem: word for stem, word in words.items() if held.isdisjoint(_senses(stem))}


def _strangeness(word: str) -> float:
    return english.strangeness(word) if word.isascii() else CHINESE_STRANGENESS * (len(word) > 1)
