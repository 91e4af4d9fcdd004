"""Whether two questions ask the same thing, so that one's answer may be served for the other.

They do when they differ only in typing, in courtesy, or in the frame that makes them a question.
What the frame holds must be the same words in the same roles. No noun or verb has a synonym or a stem, and
no article is too small to count: such rules are mostly right, and a wrong hit is worse than a miss.
"""

import hashlib
import re

from chat.text.scripts import HAN, simplified
from chat.text.terms import STOP_WORDS

LONGEST_REWORDED = 300
"""A longer text, like one of several lines, usually holds pasted code or logs."""

# A question about wording has no frame that can be told from its subject.
_ABOUT_WORDS = re.compile(
    r"(?i)\b(?:say|word|spell|pronounce|translate)\b|[词字]的|义词|组词|意思|翻译|英[文语]|拼音|造句|[么何][读说]"
)
# Only width is folded. NFKC would also make x² into x2.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("’“”「」。", '\'"""".')
# One mark ends a sentence. Those of `git add .` and `save!` do not.
_END = re.compile(r"(?:(?<=[\w)\"`+#%])[?.]| \?)\Z")
_PIECE = re.compile(rf"(?<![A-Za-z])(([`\"']).+?\2)|([{HAN}]+)|([^\s{HAN}]+?(?=,? |,?[{HAN}]|\Z)|,)")
# Flags, paths, identifiers, keys and formats (G, mm, MM), and units (Mb, MB).
_CASE_MATTERS = re.compile(r"^\W|[_/=(%]|[a-z][A-Z]|\d[A-Za-z]+$|^(?i:([a-z])\1*|[kmgt]i?b(?:ps)?)$")

_ASKS = "how|what|why|which|who|when|where"
_NAME = r"(?:the )?(?!every|any|some|no |nothing|nobody)[^\s,]+(?: \d\S*)?"
_CLAUSE = "(?:(?!什么|如何|怎|哪|谁|吗)[^,?.!])+"
"""Chinese with no pause and no question word."""

# Applied in turn to the question's words, which are joined by spaces. A pattern matches whole words.
_COURTESY = [
    (r"^(?:hi|hello|hey|excuse me|你好|您好|不好意思) ?[,!]", ""),
    (r"^(?:我 )?(?:想 )?(?:请问|请教)(?: ?一下)?(?: ,)?|^please(?: ,)?", ""),
    (rf"^(?:(?:can|could) you (?:please )?)?(?:tell me|explain)(?= (?:{_ASKS}) )", ""),
    (r"^(?:can|could) you (?:please )?(?=explain |tell me )(\w+)", r"\1"),
    (r", please$", ""),
]
_ENGLISH = [
    (rf"^({_ASKS})'s(?! \w+ed )", r"\1 is"),
    (r"cannot|can not(?! only)", "can't"),
    (r"^(?:how (?:do|can) i|what are the steps to)", "how to"),
    (r"^where (?:do|can) i(?= (?:find|get|download) )", "where to"),
    (r"^(?:is it possible (?:for me )?to|is there a way to|am i able to)", "can i"),
    (r"^do i have to", "do i need to"),
    (r"^which(?= \S+ (?:do|does|did|should|can|is|are) )", "what"),
    (rf"^what is the meaning of ({_NAME})$", r"what does \1 mean"),
    (rf"^(?:is|are) ({_NAME}) able to", r"can \1"),
    # Other orders, only where no word can change its role.
    (rf"^is ({_NAME}) (support|call)ed by ({_NAME})$", r"does \3 \2 \1"),
    (rf"(migrate|upgrade|switch) to ({_NAME}) from ({_NAME})$", r"\1 from \3 to \2"),
    (rf"^in ({_NAME}) , how (?:to|do i|can i) (\w+ (?:an? |the )?\w+)$", r"how to \2 in \1"),
]
_CHINESE = [
    (r"(?:呢|啊|呀)$", ""),
    (r"甚么|啥", "什么"),
    (r"为何|为啥", "为什么"),
    (r"何时", "什么 时候"),
    (r"哪儿|哪$", "哪里"),
    (r"与(?! 否)", "和"),
    (r"至", "到"),
    (r"有 ?何", "有 什么"),
    # Before these words 怎么 asks why, and at the end it asks for an opinion.
    (r"(?:怎么|怎样)(?= (?![不没无会还又就也都总老才能可是有了]|这么|那么|这样|那样)\S)", "如何"),
    (r"(?:应该|该|要) 如何", "如何"),
    (r"^我 如何", "如何"),
    (r"如何 将", "如何 把"),
    (rf"^(在 {_CLAUSE})(?: ,)? 如何", r"如何 \1"),
    (r"^(如何 在 \S+) 里", r"\1 中"),
    (r"^(如何 在 [a-z]\S*) [上中]", r"\1"),
    (r"^([^\s,]+) 为什么", r"为什么 \1"),
    (rf"^({_CLAUSE}) 有 哪些$", r"有 哪些 \1"),
    (rf"^什么 是 ({_CLAUSE})$", r"\1 是 什么"),
    # The ways to ask yes or no.
    (rf"^({_CLAUSE} )?(?:能 ?不 ?能|可 ?不 ?可以|能否|可否) ({_CLAUSE})$", r"\1可以 \2 吗"),
    (rf"^({_CLAUSE} )?(?:是否|是不是|(?P<verb>[需支适]) ?不(?= ?(?P=verb))) ?({_CLAUSE})$", r"\1\3 吗"),
    (rf"^({_CLAUSE} )?有没有 ({_CLAUSE})$", r"\1有 \2 吗"),
    (r"能够?(?= .+ 吗$)|(?<=^谁 )能够?", "可以"),
]
_RULES = [
    (re.compile(rf"(?<!\S)(?:{pattern})(?!\S)"), instead)
    for pattern, instead in _COURTESY + _ENGLISH + _CHINESE
]


def signature(question: str) -> str:
    """32 hex digits that any two same questions share."""
    return hashlib.blake2b(_normal_form(question).encode(), digest_size=16).hexdigest()


def same_question(a: str, b: str) -> bool:
    return _normal_form(a) == _normal_form(b)


def _normal_form(question: str) -> str:
    as_typed = _END.sub("", question.strip())
    text = _END.sub("", " ".join(simplified(question).translate(_NARROW).split()))
    if len(text) > LONGEST_REWORDED or "\n" in as_typed or _ABOUT_WORDS.search(text):
        return f"as typed: {as_typed.removesuffix('？')}"
    text = re.sub(r"(?i)[?,] ?(?:thanks|thank you|谢谢)!?\Z", "", text)
    if text.isupper() and text.startswith(("HOW ", "WHAT ", "WHY ")):
        text = text.lower()
    text = " ".join(map(_words, _PIECE.finditer(text)))
    for pattern, instead in _RULES:
        text = pattern.sub(instead, text).strip(" ").replace("  ", " ")
    # One run of Chinese can be cut into words in more than one way.
    return "reworded: " + re.sub(f" (?=[{HAN}])|(?<=[{HAN}]) ", "", text) if text else f"as typed: {as_typed}"


def _words(piece: re.Match[str]) -> str:
    quoted, _, chinese, word = piece.groups()
    if quoted:
        return quoted.encode().hex().join("``")  # Out of every rule's reach.
    if chinese:
        import rjieba  # Its dictionary takes 30 MB, which an English site never needs.

        return " ".join(rjieba.cut(chinese, False))
    is_name = len(word) > 1 and word.isupper() and word.lower() in STOP_WORDS  # IT, US, WHO, OR
    return word if word != "I" and (is_name or _CASE_MATTERS.search(word)) else word.lower()
