"""Rewriting rules over a question's words, joined by spaces."""

import re
from collections.abc import Iterable

# In a pattern, `_` is one word of content, `..` is a run of them, and `...` is a run of any words.
_SHORTHAND = {"...": r"\S+(?: \S+)*?", "..": r"[^A-Z, ]\S*(?: [^A-Z, ]\S*)*?", "_": r"[^A-Z, ]\S*"}


class Rules:
    """Each pattern matches whole words, and is replaced wherever it does. Earlier rules run first."""

    def __init__(self, rules: Iterable[tuple[str, str]]) -> None:
        self._rules = [(compiled(pattern), f" {replacement}") for pattern, replacement in rules]

    def apply(self, words: list[str]) -> list[str]:
        text = " ".join(["", *words, ""])
        for pattern, replacement in self._rules:
            if pattern.search(text):
                text = re.sub(" +", " ", pattern.sub(replacement, text))
        return [word for word in text.split(" ") if word]


def compiled(pattern: str) -> re.Pattern[str]:
    body = re.sub(r"\.\.\.?|_", lambda short: _SHORTHAND[short[0]], pattern).replace("$", "(?= $)")
    return re.compile(f"^ {body[1:]}(?= )" if body.startswith("^") else f" {body}(?= )")
