"""A question as a list of words: SYMBOLS for grammar, lower case for content, and `literals."""

import re

from chat.corpus.language import HAN, simplified
from chat.meaning import lexicon

_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("’‘“”", "''\"\"")
_CHINESE_MARKS = str.maketrans(
    dict.fromkeys("，。？！；：、…～", "，") | dict.fromkeys("「」『』《》（）", " ")
)

_WH = r"(?=(?:how|what|why|which|who|when|where)\b)"
_OPENING = re.compile(
    r"^(?:(?:hi|hello|hey)(?: there)?(?:[,.!]+ | (?=can|could|how|what|why))|(?:excuse me|sorry|quick question)[,.!:] "
    r"|please,? |(?:can|could|would) (?:you|someone|anyone) (?:please )?(?=tell|explain|show|describe|list|give|recommend|suggest)"
    r"|(?:tell me|show me|explain(?: to me)?|describe|(?:do you|does anyone) know|i(?: was|'m| am) wondering"
    rf"|i(?: want| need|'d like| would like) to know|i wonder|any idea),? {_WH}"
    r"|(?:你好|您好|哈啰|嗨|不好意思|大家好)(?:[，,! ]+|(?=请问|我想))|(?:我?想)?(?:请问|请教)(?:一下|大家|下)?[，, ]*"
    r"|(?:我?想问(?:一下|问|下)?|问一下|我?想知道|(?:请|可以|能|麻烦)你?告诉我|有?谁知道|有人知道|麻烦问一?下)[，, ]*)+",
    re.IGNORECASE,
)
_CLOSING = re.compile(
    r"(?:(?<=[,.?!，]) ?(?:thanks(?: a lot| in advance)?|thank you|谢谢[你您了]?|感谢|多谢)|,? please)[.?!， ]*$",
    re.IGNORECASE,
)
_CONTRACTIONS = [
    (re.compile(pattern, re.IGNORECASE), full)
    for pattern, full in [
        (r"\b(?:can'?t|cannot)\b", "can not"),
        (r"\bwon'?t\b", "will not"),
        (r"\b(do|does|did|is|are|was|were|has|have|should|could|would|must)n'?t\b", r"\1 not"),
        (r"\b(what|who|where|when|why|how|it|there|that)'s\b|\b(what)s\b", r"\1\2 is"),
        (r"(?<=\w)'(?:re|m)\b", " are"),
    ]
]
_PIECE = re.compile(
    r"`(?P<code>[^`]+)`|(?<![A-Za-z0-9])(?P<mark>[\"'])(?P<quote>.+?)(?P=mark)(?![A-Za-z0-9])"
    rf"|(?P<han>[{HAN}]+)|(?P<pause>，)|(?P<chunk>[^\s，{HAN}]+)"
)
# Marks that end a clause, unlike those of `git add .`, `empty? in Ruby` or `5!`.
_PAUSE = re.compile(
    rf"(?<=[\w)\"'`+#%])(?:[,;:](?= )|(?:\?[?!]*|\.|(?<!\d)!+)(?= [A-Z{HAN}]| ?$))| \?$"
    rf"|(?<=[{HAN}])[,;:?!.~]+(?![A-Za-z])|[,?](?=[{HAN}])"
)
_CASE_MATTERS = re.compile(r"^[-+$%\\]|[_/=(]|\d[A-Za-z]+$|^[A-Za-z]$")
_A_NOT_A = re.compile(rf"([{HAN}]{{1,2}})[不没]\1")


def words(question: str) -> list[str]:
    text = _plain(question)
    found: list[str] = []
    for piece in _PIECE.finditer(text):
        if piece["han"]:
            found += _chinese(piece["han"])
        elif piece["chunk"]:
            opens = not found or found[-1] == ","
            found += _other(piece["chunk"], opens=opens)
        elif piece["pause"]:
            found.append(",")
        else:
            found.append(_literal(piece["code"] or piece["quote"]))
    return lexicon.common().translate(found)


def _plain(question: str) -> str:
    """Without courtesies, contractions or variant characters, and with one mark for every pause."""
    text = " ".join(simplified(question).translate(_CHINESE_MARKS).split())
    text = "，".join(part.translate(_NARROW) for part in text.split("，"))
    text = _CLOSING.sub(
        "",
        _OPENING.sub("", text.lower() if text.isupper() and text.isascii() and text.count(" ") > 2 else text),
    )
    for pattern, full in _CONTRACTIONS:
        text = pattern.sub(full, text)
    return _PAUSE.sub("，", text)


def _chinese(run: str) -> list[str]:
    import rjieba  # its dictionary takes 30 MB, which an English site never needs

    plain, asks = _A_NOT_A.subn(r"\1", run, count=1)
    return [*rjieba.cut(plain, False), *["ASK"] * asks]


def _other(chunk: str, *, opens: bool) -> list[str]:
    word = chunk.lower()
    if chunk in ("a", "i", "I") or (opens and chunk == "A"):
        return [word]
    if _CASE_MATTERS.search(chunk):
        return [word if chunk.isalpha() and word not in "ai" else _literal(chunk)]
    if word.endswith("'s") and len(word) > 2:
        return [*_other(chunk[:-2], opens=opens), "DE"]
    if not (word.isascii() and word.isalpha()):
        return [word if word[0].isalnum() or word == "&" else _literal(word)]
    base = list(lexicon.uninflected(word))
    # IN, OR and DELETE are keywords, and IT is not "it".
    if chunk.isupper() and (lexicon.verbs().match(base) or lexicon.common().translate(base)[0].isupper()):
        return [_literal(chunk)]
    return base


def _literal(text: str) -> str:
    return "`" + text.replace(" ", "\t")
