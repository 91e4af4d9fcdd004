"""Whether a text has the words that an owner looks for. Diagnosis and evaluation both ask here."""

import functools
import re
import unicodedata

from chat.pipeline.markdown import without_links
from chat.text.inflection import inflections
from chat.text.terms import CJK, fold

_LETTER = rf"[^\W\d_{CJK}]"
_PIECE = re.compile(rf"(?P<word>{_LETTER}+)|(?P<number>\d+(?:\.\d+)*)|\S")
_MARKUP = re.compile(r"^(?:> ?)+|[*`\\\u00ad\u200b\u2060\ufeff]", re.MULTILINE)
_THOUSANDS = re.compile(r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!\d)")


def folded(text: str) -> str:
    """Without what a reader would not count as a difference: case, width, script, spacing and emphasis."""
    text = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), _MARKUP.sub("", text))
    return " ".join(fold(unicodedata.normalize("NFKC", text).casefold()).split())


def contains(text: str, wanted: str) -> bool:
    """As whole words, inflected or not, and whole numbers, outside citations and links' addresses."""
    if pattern := _pattern(wanted):
        return re.search(pattern, folded(without_links(text))) is not None
    return wanted in text  # `**` folds to nothing, which any text would contain.


@functools.lru_cache(maxsize=256)
def _pattern(wanted: str) -> str:
    """A space is optional wherever words and numbers stay apart without it: 88°C is 88 °C."""
    return " ?".join(map(_piece_pattern, _PIECE.finditer(folded(without_links(wanted)))))


def _piece_pattern(piece: re.Match[str]) -> str:
    if word := piece["word"]:
        # Endings make other words of the shortest ones: "us" is not in "used", nor "no" in "noes".
        forms = sorted(inflections(word)) if len(word) > 2 else []
        return f"(?<!{_LETTER})(?:{'|'.join([word, *forms])})(?!{_LETTER}|'t)"
    literal = re.escape(piece[0])
    return rf"(?<!\d)(?<!\d\.){literal}(?!\.?\d)" if piece["number"] else literal
