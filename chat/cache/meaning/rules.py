"""Rewriting rules over a question's words, joined by spaces.

A pattern is a regular expression that matches whole words. In it, `_` is one word of content, `..` is a run
of content, and `...` is a run of any words. An English word stands for its base form.
"""

import functools
import re

from chat.cache.meaning.lexicon import uninflected

_CONTENT = r"[^A-Z, ][^ ]*"
_SHORTHAND = {"_": _CONTENT, "..": f"{_CONTENT}(?: {_CONTENT})*?", "...": "[^ ]+(?: [^ ]+)*?", "$": "(?= $)"}


class Rules:
    def __init__(self, *rules: tuple[str, str]) -> None:
        self._rules = rules

    @functools.cached_property
    def _compiled(self) -> list[tuple[re.Pattern[str], str]]:
        return [(_compile(pattern), f" {_base_forms(replacement)}") for pattern, replacement in self._rules]

    def apply(self, words: list[str]) -> list[str]:
        """Runs each rule in turn, wherever it matches."""
        text = " ".join(["", *words, ""])
        for pattern, replacement in self._compiled:
            if pattern.search(text):
                text = re.sub(" +", " ", pattern.sub(replacement, text))
        return [word for word in text.split(" ") if word]


def _base_forms(text: str) -> str:
    return re.sub("[a-z]{4,}", lambda word: uninflected(word[0])[-1], text)


def _compile(pattern: str) -> re.Pattern[str]:
    body = re.sub(r"\.\.\.?|[_$]", lambda short: _SHORTHAND[short[0]], _base_forms(pattern))
    return re.compile(f"^ {body[1:]}(?= )" if body.startswith("^") else f" {body}(?= )")
