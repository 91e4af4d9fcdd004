"""Whether two questions ask the same thing, so that one's answer may be served for the other."""

import re
import unicodedata

from chat.corpus.language import simplified


def signature(question: str) -> str:
    """A short key that any two same questions share."""
    text = simplified(unicodedata.normalize("NFKC", question))
    return " ".join(re.sub(r"[?!.。\s]+$", "", text).split())[:500]


def same_question(a: str, b: str) -> bool:
    return signature(a) == signature(b) and a[400:] == b[400:]
