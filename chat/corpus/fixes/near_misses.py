"""What tells two questions apart although their vectors are close.

An embedding puts "JSON to CSV" as near to "CSV to JSON" as any rewording of it, and so does the reranker.
"""

import re
from collections.abc import Iterable, Iterator

from chat.text import english, opposites
from chat.text.scripts import count_han
from chat.text.terms import CJK, fold, spelt_words, terms

RARE, UNCOMMON = 0.85, 0.55
"""By `english.strangeness`."""
FEW_TERMS = 4

_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_NEGATION = re.compile(
    r"\b(?:not|no|never|without|cannot|(?:do|does|did|is|are|wo|ca|should)n'?t)\b|(?<!要)不(?![同过错])|没|别|无法"
)
_UNDOING = re.compile(
    r"\b(?:stop|cancel|disable|off|skip|bypass|exclude|hide|remove|rid|prevent|avoid|out"
    r"|from being|un(?:[a-z]+ed|subscribe|install|set))\b"
    r"|关闭|关掉|禁|跳过|隐藏|去掉|取消|排除|避免"
)
_EITHER_WAY = re.compile(r"(.)[不没]\1")  # 可不可以 asks, and denies nothing.
_SETTING = re.compile(r"(?:\b(?:on|with|in|for|using) |[在用] ?)([a-z]\w*)", re.ASCII)
_TOWARDS = re.compile(r"\b(?:to|into|than|over)\b|[转换变改]+[成为到]|到|比")
_HEADED = re.compile(r"\b(to|from) (?:(?:an?|the|my) )?(\w+)")
_LOGGING = re.compile(r"\b(log|sign)(?:ged|ed)?(?: \w+)? (in|out)\b")
_AWAY = re.compile(r"\bfrom\b|从")


def differ(fixed: str, asked: str) -> bool:
    ours, theirs = fold(fixed), fold(asked)
    checks = (_numbers_differ, _names_differ, _are_opposite, _are_reversed)
    return any(check(ours, theirs) for check in checks)


def plainly_differ(fixed: str, asked: str) -> bool:
    """Free wordings of one question have rare words and numbers of their own, and one may complain of what
    the other asks to undo. So those count only where little else differs.
    """
    ours, theirs = set(terms(fixed)), set(terms(asked))
    if ours - theirs and theirs - ours and len(ours ^ theirs) <= FEW_TERMS:
        return differ(fixed, asked)
    return opposites.contradict(ours, theirs) or _are_reversed(fold(fixed), fold(asked))


def _numbers_differ(fixed: str, asked: str) -> bool:
    return set(_NUMBER.findall(fixed)) != set(_NUMBER.findall(asked))


def _names(text: str, strangeness: float) -> Iterator[str]:
    """Rare words, those with a capital inside a sentence, and any in letters among Chinese."""
    for word in spelt_words(text).values():
        inside = word[1:] if text.startswith(word) else word
        is_rare = word.isalpha() and english.strangeness(word) >= strangeness
        if is_rare or inside != inside.lower() or (count_han(text) and not word[0].isdigit()):
            yield word.lower()


def _has_own_name(text: str, other: str, strangeness: float) -> bool:
    """A short form, as "postgres" or "cert", is the same name."""
    held, letters = set(terms(other)), re.sub(rf"[\W{CJK}]", "", other.lower())
    words = (word.lower() for stem, word in spelt_words(other).items() if stem not in terms(text))
    starts = tuple(word for word in words if len(word) > 3)
    return any(
        held.isdisjoint(terms(name))
        and re.sub(r"\W", "", name) not in letters
        and not name.startswith(starts)
        for name in _names(text, strangeness)
    )


def _names_differ(fixed: str, asked: str) -> bool:
    """Where one has a name that the other lacks, an uncommon word in its place is a name too."""
    return any(
        _has_own_name(one, other, RARE) and _has_own_name(other, one, UNCOMMON)
        for one, other in ((fixed, asked), (asked, fixed))
    )


def narrows(said: str, asked: str, added: Iterable[str], *, replaces: bool) -> bool:
    """Whether the question is about something, "on Windows" or "with nginx", that was never mentioned.

    Where its `added` words replace others, a name among them may only be a more exact word for those.
    """
    folded = fold(asked)
    names = set(_names(folded, 1)).intersection(added)
    names &= set(_SETTING.findall(folded.lower())) if replaces else names
    return any(set(terms(said)).isdisjoint(terms(name)) for name in names)


def _are_opposite(fixed: str, asked: str) -> bool:
    ours, theirs = (set(terms(_LOGGING.sub(r"\1\2", text.lower()))) for text in (fixed, asked))
    at_odds = opposites.are_poles_apart(ours, theirs) or opposites.contradict(ours, theirs)
    return at_odds and _is_denied(fixed) == _is_denied(asked)  # "Don't show" is "hide".


def _is_denied(text: str) -> bool:
    return _NEGATION.search(_EITHER_WAY.sub(r"\1", text.lower())) is not None


def one_denies(fixed: str, asked: str) -> bool:
    texts = fold(fixed).lower(), fold(asked).lower()
    ours, theirs = (_is_denied(text) or bool(_UNDOING.search(text)) for text in texts)
    return ours != theirs


def _ends(text: str) -> tuple[set[str], set[str]]:
    """The terms of where it goes from, and of where it goes to."""
    text = re.sub(r"\b(?:how|want|need|way|possible) to\b", "", text.lower())
    before, *after = _TOWARDS.split(text)
    *target, source = _AWAY.split(" ".join(after)) if _AWAY.search(" ".join(after)) else (*after, "")
    return set(terms(f"{before} {source}")), set(terms(" ".join(target)))


def _are_reversed(fixed: str, asked: str) -> bool:
    ours, theirs = (set(_HEADED.findall(text.lower())) for text in (fixed, asked))
    if any(("from" if way == "to" else "to", place) in theirs - ours for way, place in ours - theirs):
        return True
    (our_source, our_target), (source, target) = _ends(fixed), _ends(asked)
    return bool((our_source - our_target) & target and (our_target - our_source) & source)
