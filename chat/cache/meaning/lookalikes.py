"""Differences that the normal form loses along with plurals and articles."""

import re

_WORD = re.compile("[A-Za-z]+")
_DEFINITION = re.compile(r"\bwhat(?:['’]?s| is) an? (?!good )", re.IGNORECASE)
_PARTICULAR = re.compile(r"\bwhat(?:['’]?s| is| are) (?:the|some) (?!definition )", re.IGNORECASE)


def differ(a: str, b: str) -> bool:
    return _differs(a, b) or _differs(b, a)


def _differs(a: str, b: str) -> bool:
    if _DEFINITION.search(a) and _PARTICULAR.search(b):  # "a rate limit" and "the rate limit"
        return True
    ours, theirs = (set(_WORD.findall(text.lower())) for text in (a, b))
    names = {word.lower() for word in _WORD.findall(a)[1:] if _is_name(word)}
    # "Locale" is not "local", nor is Teams or getUsers a plural.
    return any(word[:-1] in theirs - ours and (word[-1] == "e" or word in names) for word in ours - theirs)


def _is_name(word: str) -> bool:
    return not word.islower() and not re.fullmatch("[A-Z]+s", word)
