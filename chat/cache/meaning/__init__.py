"""Whether two questions ask the same thing, so that one's answer may be served for the other.

Each question is brought to a normal form. Two are the same when nothing is left over on either side and
their words keep their roles. Whatever the rules do not know counts as a difference.
"""

import hashlib
import re

from chat.cache.meaning import chinese, english, lookalikes, order, verbatim
from chat.cache.meaning.words import words
from chat.text.scripts import count_han


def signature(question: str) -> str:
    """32 hex digits that any two same questions share."""
    return _digest(question, normal_form(question))


def same_question(a: str, b: str) -> bool:
    first, second = normal_form(a), normal_form(b)
    return (
        _digest(a, first) == _digest(b, second)
        and (order.can_become(first, second) or order.can_become(second, first))
        and not lookalikes.differ(a, b)
    )


def normal_form(question: str) -> list[str]:
    text = question.strip()
    if not verbatim.is_needed(text):
        rewrite = chinese.normal_form if count_han(text) else english.normal_form
        form = rewrite(words(text))
        if any(map(order.is_content, form)):
            return form
    return ["`" + re.sub(r"(?<=\w)[?？。]$", "", text)]


def _digest(question: str, form: list[str]) -> str:
    terms = [str(bool(count_han(question))), *sorted(word for word in form if word not in order.LOOSE)]
    return hashlib.blake2b(" ".join(terms).encode(), digest_size=16).hexdigest()
