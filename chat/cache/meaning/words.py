"""A question as a list of words: SYMBOLS for grammar, lower case for content, and `literals."""

import re

from chat.cache.meaning import courtesy, lexicon
from chat.text.scripts import HAN, simplified

PAUSE = "，"
# Only width is folded. NFKC would also make x² into x2.
_PLAIN_CHARACTERS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    dict(zip("’‘“”", "''\"\"", strict=True))
    | dict.fromkeys("，。？！；：、…～", PAUSE)
    | dict.fromkeys("「」『』《》（）", " ")
)
_CONTRACTIONS = [
    (re.compile(pattern, re.IGNORECASE), full)
    for pattern, full in [
        (r"\b(?:can'?t|cannot)\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"\b(do|does|did|is|are|was|were|has|have|should|could|would|must)n'?t\b", r"\1 not"),
        (r"\b(?:(what|who|where|when|why|how|it|there|that)'|(what))s\b", r"\1\2 is"),
        (r"\b'(?:re|m)\b", " are"),
        (r"\b've\b", " have"),
        (r"\b'(?:ll|d(?= like))\b", " will"),
    ]
]
# Marks that end a clause, unlike those of `git add .`, `empty? in Ruby` or `5!`.
_CLAUSE_END = re.compile(
    rf"(?<=[\w)\"'`+#%])(?:[,;:](?= )|(?:\?[?!]*|\.|(?<!\d)!+)(?= [A-Z{HAN}]|$))| \?$"
    rf"|(?<=[{HAN}])[,;:?!.~]+(?![A-Za-z0-9])|[,?](?=[{HAN}])"
)
_PIECE = re.compile(
    r"`(?P<code>[^`]+)`|(?<![A-Za-z0-9])(?P<mark>[\"'])(?P<quote>.+?)(?P=mark)(?![A-Za-z0-9])"
    rf"|(?P<han>[{HAN}]+)|(?P<pause>{PAUSE}[{PAUSE} ]*)|(?P<chunk>[^ {PAUSE}{HAN}]+)"
)
# Flags, paths, identifiers, units (Mb, MB), and keys or formats (G, mm, MM).
_CASE_MATTERS = re.compile(r"^\W|[_/=(%]|\d[A-Za-z]+$|^(?i:[a-z]|([dhmsy])\1+|[kmgt]i?b(?:ps)?)$")
_A_NOT_A = re.compile(rf"([{HAN}]{{1,2}})[不没]\1")


def words(question: str) -> list[str]:
    found: list[str] = []
    for piece in _PIECE.finditer(_plain(question)):
        if piece["han"]:
            found += _chinese(piece["han"])
        elif piece["chunk"]:
            found += _other(piece["chunk"])
        else:
            found.append("," if piece["pause"] else _literal(piece["code"] or piece["quote"]))
    return lexicon.common().translate(found)


def _plain(question: str) -> str:
    text = " ".join(simplified(question).translate(_PLAIN_CHARACTERS).split())
    if text.isascii() and text.isupper() and re.match(r"(?:HOW|WHAT|WHY) ", text):
        text = text.lower()
    text = courtesy.removed(_CLAUSE_END.sub(PAUSE, text)).rstrip(f"{PAUSE} ")
    for pattern, full in _CONTRACTIONS:
        text = pattern.sub(full, text)
    return text


def _chinese(run: str) -> list[str]:
    import rjieba  # its dictionary takes 30 MB, which an English site never needs

    plain, asks = _A_NOT_A.subn(r"\1", run, count=1)
    return [*rjieba.cut(plain, False), *["ASK"] * asks]


def _other(chunk: str) -> list[str]:
    word = chunk.lower()
    if chunk in ("a", "i", "I"):
        return [word]
    if _CASE_MATTERS.search(chunk):
        return [_literal(chunk)]
    if word.endswith("'s"):
        return [*_other(chunk[:-2]), "DE"]
    if not (word.isascii() and word.isalpha()):
        return [word if word.isascii() else _literal(word)]
    base = list(lexicon.uninflected(word))
    return [_literal(chunk)] if chunk.isupper() and _is_keyword(base) else base


def _is_keyword(word: list[str]) -> bool:
    """In capitals, IN, OR and DELETE name something, and so are not what the word lists mean."""
    return bool(lexicon.verbs().match(word)) or lexicon.common().translate(word)[0].isupper()


def _literal(text: str) -> str:
    return "`" + text.replace(" ", "\t")
