"""Whether two questions ask the same thing, so that one's answer may be served for the other.

They do when they differ only in typing, in courtesy, or in the grammar that makes them a question.
What is asked about must be the same words in the same roles. Articles, plurals, possessives and capitals
all count: rules that fold them are mostly right, and a wrong hit is worse than a miss.
"""

import hashlib
import re
from collections import defaultdict

from chat.cache.meaning import chinese, english
from chat.text.scripts import SIMPLIFIED, TRADITIONAL, count_han, script, simplified

LONGEST_REWORDED = 300
"""A longer text, like one of several lines, usually holds pasted code or logs."""

# A question about wording has no frame that can be told from its subject.
_ABOUT_WORDS = re.compile(
    r"(?i)\b(?:say|word|spell|pronounce|translate)\b"
    r"|[词字]的|^[^a-z]*意思|义词|组词|(?<!有)翻译|英[文语]|拼音|造句|[么何](?:读(?!取)|说)"
)
# Only width is folded. NFKC would also make x² into x2.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("’。", "'.")
_QUOTED = re.compile(r"(?<![A-Za-z])(?:(`+|[\"']).+?\1|[“「].+?[”」])|`.+`")
# One mark ends a sentence. Those of `git add .` and `save!` do not.
_END = re.compile(r"(?:(?<=[\w)\"`+#%])[?.]| \?)\Z")
_THANKS = re.compile(r"(?i)[?,] ?(?:thanks|thank you|谢谢)!?\Z")
_GREETING = re.compile(r"(?i)^(?:hi|hello|hey|excuse me|你好|您好|不好意思) ?[,!] ?(?=.)")


def signature(question: str) -> str:
    """32 hex digits that any two same questions share."""
    return hashlib.blake2b(_normal_form(question).encode(), digest_size=16).hexdigest()


def same_question(a: str, b: str) -> bool:
    return _normal_form(a) == _normal_form(b) and not _characters_differ(a, b)


def _normal_form(question: str) -> str:
    as_typed = _END.sub("", question.strip())
    if len(as_typed) > LONGEST_REWORDED or "\n" in as_typed:
        return f"as typed: {as_typed.removesuffix('？')}"
    # What is quoted becomes one word, out of every rule's reach.
    text = _QUOTED.sub(lambda quoted: f"`{quoted[0].encode().hex()}`", question)
    text = _END.sub("", " ".join(simplified(text).translate(_NARROW).split()))
    if not text or _ABOUT_WORDS.search(text):
        return f"as typed: {as_typed.removesuffix('？')}"
    text = _GREETING.sub("", _THANKS.sub("", text))
    return f"reworded: {chinese.reworded(text) if count_han(text) else english.reworded(text)}"


def _characters_differ(a: str, b: str) -> bool:
    """The rules read Simplified Chinese, which writes both 麵 (noodles) and 面 (face) as 面."""
    if {script(a), script(b)} == {TRADITIONAL, SIMPLIFIED}:
        return False
    ours, theirs = _spellings(a), _spellings(b)
    return any(
        ours[simple] != theirs[simple] and len({*ours[simple], *theirs[simple]}) > 1
        for simple in ours.keys() & theirs.keys()
    )


def _spellings(question: str) -> dict[str, str]:
    spellings: dict[str, str] = defaultdict(str)
    for simple, typed in zip(simplified(question), question, strict=False):
        spellings[simple] += typed
    return spellings
