"""Putting the site's word in place of the visitor's."""

import re
from collections.abc import Iterable

from chat.corpus.fixes.rules import Synonym
from chat.text.terms import CJK, fold, terms

_TOKEN = re.compile(rf"[{CJK}]|[^\W{CJK}]+(?:\+\+|#)?")


def _keys(folded: str) -> list[str]:
    """One for each word or Chinese character, whatever its case and ending."""
    return [(terms(token.lower()) or [token.lower()])[0] for token in _TOKEN.findall(folded)]


def _spans(word: str, folded: str) -> list[tuple[int, int]]:
    wanted, keys, tokens = _keys(fold(word)), _keys(folded), list(_TOKEN.finditer(folded))
    spans: list[tuple[int, int]] = []
    for at, token in enumerate(tokens):
        if wanted and keys[at : at + len(wanted)] == wanted and not (spans and token.start() < spans[-1][1]):
            spans.append((token.start(), tokens[at + len(wanted) - 1].end()))
    return spans


def occurs(word: str, text: str) -> bool:
    return bool(_spans(word, fold(text)))


def applied(synonyms: Iterable[Synonym], text: str) -> tuple[str, tuple[int, ...]]:
    """The text in the site's words, and the fixes that changed it."""
    used = []
    for synonym in synonyms:
        folded = fold(text)
        if (spans := _spans(synonym.word, folded)) and not occurs(synonym.means, folded):
            for start, end in reversed(spans):
                folded = f"{folded[:start]} {synonym.means} {folded[end:]}"
            text = " ".join(folded.split())
            used.append(synonym.fix)
    return text, tuple(used)
