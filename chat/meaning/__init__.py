"""Whether two questions ask the same thing, so that one's answer may be served for the other.

Each question is brought to a normal form. Two are the same when nothing is left over on either side and
their words keep their roles. Whatever the rules do not know counts as a difference.
"""

import hashlib
import re

from chat.corpus.language import count_han
from chat.meaning import chinese, english, order
from chat.meaning.words import words

# A longer text, or one of several lines, holds pasted code or logs, where any character can matter.
LONGEST_REWORDED = 300
_ABOUT_WORDING = re.compile(
    r"\b(?:spell|pronounc|synonym|antonym|grammatical|you say|i say|to say)|[近反同][义義][词詞]|拼音|[组組][词詞]|造句|怎[么麼][读讀说說]",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?<=[^.?!] )[A-Z][A-Za-z]+")


def signature(question: str) -> str:
    """A short key that any two same questions share."""
    return _digest(normal_form(question))


def same_question(a: str, b: str) -> bool:
    first, second = normal_form(a), normal_form(b)
    return (
        _digest(first) == _digest(second)
        and (order.can_become(first, second) or order.can_become(second, first))
        and not (_renames(a, b) or _renames(b, a))
    )


def normal_form(question: str) -> list[str]:
    text = question.strip()
    if len(text) <= LONGEST_REWORDED and "\n" not in text and not _ABOUT_WORDING.search(text):
        found = words(text)
        while found[-1:] == [","]:
            found.pop()
        form = chinese.normal_form(found) if count_han(text) else english.normal_form(found)
        if not all(word.isupper() or word == "," for word in form):
            return form
    return ["`" + text.rstrip("?？。")]


def _digest(form: list[str]) -> str:
    terms = " ".join(sorted(word for word in form if word not in order.LOOSE))
    return hashlib.blake2b(terms.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def _renames(a: str, b: str) -> bool:
    """Whether a name only looks like the plural of the other's word, as Teams does of team."""
    others = set(re.findall("[a-z]+", b.lower()))
    names = (name.lower() for name in _NAME.findall(a) if not name[-2].isupper() or name.isupper())
    return any(name not in others and name.endswith("s") and name[:-1] in others for name in names)
