"""Text as the terms that keywords match: English stems, identifiers, and Chinese characters and pairs."""

import functools
import operator
import re
import threading
import unicodedata
from collections.abc import Iterator

import Stemmer

from chat.text.scripts import HAN, simplified

CJK = f"{HAN}\u3040-\u30ff\uac00-\ud7af"
_LETTER = rf"[^\W_{CJK}]"
_WORD = re.compile(rf"(?:(?<![\w-])--)?{_LETTER}+(?:[_.'-]{_LETTER}+)*(?:\+\+|#(?!\w))?")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
CJK_RUN = re.compile(f"[{CJK}]+")
_MIXED = re.compile(f"(?=([{CJK}][0-9]+|(?<![0-9])[0-9]+[{CJK}]))")
LONGEST_WORD = 80

_STOP_WORDS = """
a about also am an and any are as at be been being but by can could did do does for from had has have he
her his how i if in into is it its me my of on or our please s shall she should so some such t tell than
that the their them then there these they this those to us was we were what when where which who whom
whose why will with would you your i'm i've don't doesn't many much
whats dont doesnt didnt isnt im ive pls u ur
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
# What makes a Chinese sentence a question says nothing of its subject.
_ASKING = re.compile(
    "请问|为什么|为何|什么时候|什么|甚么|怎么样|怎么办|怎么|怎样|如何|是否|有没有|能不能|可不可以|是不是|多少|何时|何处|何种"
    "|哪一?[个些里种位年项座条]?|[谁吗呢]|我(?:想要|想|要|该|应该|可以)?"
)

_stemmer, _stemming = Stemmer.Stemmer("english", 0), threading.Lock()


class _Folding(dict[int, str]):
    """One spelling for each character, whatever its script, width or accent."""

    def __missing__(self, code: int) -> str:
        plain = unicodedata.normalize("NFKC", chr(code))
        if code < 0x370:
            plain = "".join(c for c in unicodedata.normalize("NFD", plain) if not unicodedata.combining(c))
        self[code] = simplified(plain)
        return self[code]


_INVISIBLE = "\xad\u200b\u200c\u200d\u2060\ufeff"  # A soft hyphen does not cut a word in two.
_RAISED = re.compile("(?<=[0-9])(?=[⁰¹²³⁴-⁹⁻])")  # 10⁶ is not 106.
_FOLDING = _Folding({ord("’"): "'", ord("著"): "着", **dict.fromkeys(map(ord, _INVISIBLE), "")})


def fold(text: str) -> str:
    return text if text.isascii() else _RAISED.sub("^", text).translate(_FOLDING)


@functools.lru_cache(maxsize=20_000)
def _word_terms(word: str) -> tuple[str, ...]:
    """A plain word gives its stem. An identifier gives itself, and then its parts."""
    word = word.removesuffix("'s")
    if word.lower() in STOP_WORDS and not (word.isupper() and len(word) > 1):
        return ()
    parts = _PART.findall(word)
    kept = [part.removesuffix("s") if part[:-1].isupper() and len(part) > 2 else part for part in parts]
    with _stemming:
        stems: list[str] = _stemmer.stemWords([part.lower() for part in kept])
        if parts == [word]:
            return tuple(stems)
        whole: str = _stemmer.stemWord(word.lower())
    return (whole, *(stem for stem in stems if len(stem) > 1 and stem not in STOP_WORDS))


def spelt_words(text: str) -> dict[str, str]:
    """Each word that is written in letters, by its first term."""
    words = (word for word in _WORD.findall(fold(text)) if len(word) <= LONGEST_WORD)
    return {found[0]: word for word in words if (found := _word_terms(word))}


def pairs(run: str) -> Iterator[str]:
    return map(operator.add, run, run[1:])


def _terms(folded: str) -> list[str]:
    terms = [t for word in _WORD.findall(folded) if len(word) <= LONGEST_WORD for t in _word_terms(word)]
    if not folded.isascii():
        for run in CJK_RUN.findall(folded):
            terms += run
            terms += pairs(run)
        terms += _MIXED.findall(folded)
    return terms


def terms(text: str) -> list[str]:
    return _terms(fold(text))


def subject(question: str) -> str:
    """A question, folded, without its Chinese question words."""
    return _ASKING.sub(" ", fold(question))


def question_terms(question: str) -> list[str]:
    return list(dict.fromkeys(_terms(subject(question))))
