"""Correcting a question from the site's own words.

Only a word of plain letters is corrected, and only if neither the site nor English has it. So an identifier
or a version is never bent: E1044 is not E1043.
"""

import re
from collections.abc import Iterable

from django.db.models.functions import Length
from rapidfuzz.distance import OSA

from chat.corpus.index.fields import Space
from chat.corpus.models import Word
from chat.corpus.search import keywords
from chat.corpus.search.concepts import Concept
from chat.runtime import db
from chat.text import english
from chat.text.terms import terms

MAX_CORRECTIONS = 3
LONG_WORD = 9
"""From this length, a word may have two slips."""
MAX_COMPLETION = 3
"""The letters that a short form may lack, as "postgres" does of "PostgreSQL"."""

_PREFIX = re.compile(r"^(?:pre|re|un|non|auto|multi|sub|over)(?=\w{5})", re.IGNORECASE)


async def corrections(question: str, unknown: Iterable[str]) -> dict[str, str]:
    """The site's word for each slip among the question's `unknown` words."""
    slips = [
        word for word in unknown if word in english.PLAIN_WORD.findall(question) and not _is_english(word)
    ]
    found = {}
    for slip in slips[:MAX_CORRECTIONS]:
        if meant := await _likeliest(await _near(slip.lower()), question):
            found[slip] = meant
    return found


def completions(question: str, passage: str) -> dict[str, str]:
    """The names that the question cuts short. They match by their parts, but the visitor should be told."""
    strange = [word for word in english.PLAIN_WORD.findall(question) if not english.is_word(word)]
    names = {name.lower(): name for name in re.findall("[A-Za-z]+", passage)} if strange else {}
    return {
        short: name
        for short in strange
        if short.lower() not in names
        for lower, name in names.items()
        if lower.startswith(short.lower()) and len(lower) <= len(short) + MAX_COMPLETION
        if terms(lower) != terms(short.lower())
    }


def _is_english(word: str) -> bool:
    """The list of words lacks many that a prefix makes, such as "prefilled"."""
    return english.is_word(word) or english.is_word(_PREFIX.sub("", word))


async def _near(slip: str) -> list[str]:
    """The words that are fewest edits away. People seldom get the first letter wrong."""
    alike = Word.objects.alias(length=Length("text")).filter(
        text__startswith=slip[0], length__gte=len(slip) - 2, length__lte=len(slip) + MAX_COMPLETION
    )
    edits = {word: _edits(slip, word) for (word,) in await db.select(alike, "text")}
    fewest = min(filter(None, edits.values()), default=-1)
    return sorted(word for word, count in edits.items() if count == fewest)


def _edits(slip: str, word: str) -> int:
    """0 if the word is too far off to be meant."""
    if word.startswith(slip):
        return int(len(slip) > 5 or len(word) == len(slip) + 1)
    count = OSA.distance(slip, word, score_cutoff=2)
    # One other letter in a short name makes another name, as with mysql and mssql.
    other_name = len(slip) == len(word) < 8 and sorted(slip) != sorted(word) and not english.is_word(word)
    return 0 if other_name or count > 1 + (len(slip) >= LONG_WORD) else count


async def _likeliest(words: list[str], question: str) -> str:
    """The word that goes best with the rest of the question, of those that a page still has."""
    options = {word: Concept((tuple(terms(word)),)) for word in words if terms(word)}
    rest = [Concept(((term,),)) for term in terms(question)]
    if not options:
        return ""
    wanted = [*options.values(), *rest]
    found = await keywords.look_up({Space.ENGLISH: wanted, Space.CHINESE: wanted})

    def fit(word: str) -> float:
        return sum(
            float((held.weights(options[word]) * (0.01 + held.coverage(rest) ** 2)).sum())
            for held in found.terms.values()
        )

    return best if fit(best := max(options, key=fit)) else ""
