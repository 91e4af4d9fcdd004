"""Phrases that stand for one another, read from the word lists beside this module."""

import functools
import re
from importlib import resources

import Stemmer

_INFLECTION = re.compile(r"(?:(ing)s?|(ed)|es|[se])$")
_DOUBLED = re.compile(r"(.)\1$")
_NOT_PLURAL = frozenset({"windows", "ios", "rails", "cors", "pandas", "aws", "ads", "means", "does", "pros"})
_IRREGULAR = dict(
    re.findall(
        r"(\w+):(\w+)",
        "built:build sent:send made:make written:write wrote:write kept:keep found:find chosen:choose"
        " chose:choose shown:show hidden:hide taken:take given:give thrown:throw paid:pay bought:buy",
    )
)


@functools.lru_cache(maxsize=8192)
def uninflected(word: str) -> tuple[str, ...]:
    """An English word's base form, after `ED` or `ING` if it had that ending. Plurals leave no trace."""
    if word in _IRREGULAR:
        return ("ED", *uninflected(_IRREGULAR[word]))
    if word in _NOT_PLURAL:
        return (word,)
    # A stemmer is not safe to share between threads, and costs little to make.
    stem: str = Stemmer.Stemmer("english", 0).stemWord(word)
    found = _INFLECTION.search(word)
    # The stemmer alone merges "import" with "important", and the ending alone "plan" with "plane".
    base = max(stem, _DOUBLED.sub(r"\1", word[: found.start()] if found else word), key=len)
    ending = found and (found[1] or found[2])
    return (ending.upper(), base) if ending and not base.endswith(ending) else (base,)


def _split(phrase: str) -> list[str]:
    return [part for word in phrase.split() for part in (uninflected(word) if word.islower() else [word])]


def _extend(key: str, word: str) -> str:
    """Chinese phrases are matched however the segmenter happened to divide them."""
    return f"{key} {word}" if word.isascii() else key + word


class Lexicon:
    def __init__(self, *files: str) -> None:
        self._meanings: dict[str, list[str]] = {}
        for file in files:
            for line in resources.files(__package__).joinpath(file).read_text("utf-8").splitlines():
                if line and not line.startswith("#"):
                    self._add(*line.split(":"))
        self._prefixes = {key[:end] for key in self._meanings for end in range(1, len(key) + 1)}

    def _add(self, meaning: str, phrases: str) -> None:
        for phrase in [*phrases.split(","), meaning]:
            if words := _split(phrase):
                self._meanings[functools.reduce(_extend, words, "")] = _split(meaning)

    def match(self, words: list[str], start: int = 0) -> tuple[list[str], int] | None:
        """The meaning of the longest phrase that begins at `start`, and where the phrase ends."""
        key, longest = "", None
        for end in range(start, len(words)):
            key = _extend(key, words[end])
            if key not in self._prefixes:
                break
            if key in self._meanings:
                longest = self._meanings[key], end + 1
        return longest

    def translate(self, words: list[str]) -> list[str]:
        translated: list[str] = []
        at = 0
        while at < len(words):
            meaning, at = self.match(words, at) or ([words[at]], at + 1)
            translated += meaning
        return translated


@functools.cache
def common() -> Lexicon:
    return Lexicon("grammar.txt", "synonyms.txt")


@functools.cache
def verbs() -> Lexicon:
    return Lexicon("verbs.txt")
